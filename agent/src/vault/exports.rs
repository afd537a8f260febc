//! The CSV files that browsers and password managers export. Columns are found by name, so their order,
//! the delimiter and any lines above the header do not matter.

use csv::{ReaderBuilder, StringRecord};

use super::Contents;
use super::login::{Login, Site};
use crate::base::text::{encoding_of, encoding_remark, quote};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const MAX_LINES_ABOVE_HEADER: usize = 20;

/// Each column's names, in the exports of Chrome, Firefox, Safari, Bitwarden, 1Password and KeePassXC.
const URL: &[&str] = &["url", "loginuri", "website", "loginurl", "urls", "uri", "hostname"];
const USERNAME: &[&str] = &["username", "loginusername", "loginname", "login", "user", "email", "emailaddress"];
const PASSWORD: &[&str] = &["password", "loginpassword"];
/// A part of the heading is enough, since each manager has its own.
const TOTP: &[&str] = &["otp", "onetime", "twofactor", "2fa", "mfa", "authenticator"];
const TITLE: &[&str] = &["title", "name", "account"];

#[derive(Debug, Default)]
pub struct Import {
    pub logins: Vec<Login>,
    /// One line for each row, or part of a row, that was left out, with the reason.
    pub skipped: Vec<String>,
    /// What to tell the user if the file was not UTF-8.
    pub encoding: Option<String>,
}

impl Import {
    /// Saves the logins. What it gives back holds only those that it saved.
    pub fn apply(mut self, contents: &mut Contents, replace: bool) -> Self {
        self.logins.retain(|login| {
            let is_in_the_way =
                |saved: &Login| saved.is_account(&login.site, &login.username) && saved.password != login.password;
            if !replace && contents.logins.iter().any(is_in_the_way) {
                self.skipped.push(format!(
                    "{} on {}: the vault has another password for it; `vault import --replace` takes the file's",
                    quote(&login.username),
                    login.site
                ));
                return false;
            }
            contents.save(login.clone());
            true
        });
        self
    }
}

struct Columns {
    header: StringRecord,
    url: usize,
    password: usize,
    /// The first that is not blank counts.
    usernames: Vec<usize>,
    totps: Vec<usize>,
    title: Option<usize>,
}

pub fn read_export(bytes: &[u8]) -> Result<Import, String> {
    let encoding = encoding_of(bytes);
    let text = encoding.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    for (above, start) in starts.take(MAX_LINES_ABOVE_HEADER).enumerate() {
        for delimiter in DELIMITERS {
            let table = &text[start..];
            if let Some((columns, header)) =
                first_row(table, delimiter).and_then(|(row, text)| Some((Columns::of(row)?, text)))
            {
                let mut import = Import { encoding: encoding_remark(encoding), ..Import::default() };
                columns.take_rows(
                    &table[header.len()..],
                    delimiter,
                    above + 1 + header.matches('\n').count(),
                    &mut import,
                );
                return Ok(import);
            }
        }
    }
    Err("it has no header row with columns for the URL, the user name and the password. Export the passwords again as \
         CSV"
    .to_owned())
}

/// The first row that is not blank, and the text up to its end.
fn first_row(table: &str, delimiter: u8) -> Option<(StringRecord, &str)> {
    let mut format = ReaderBuilder::new();
    format.delimiter(delimiter).has_headers(false).buffer_capacity(512);
    let (mut reader, mut row) = (format.from_reader(table.as_bytes()), StringRecord::new());
    reader.read_record(&mut row).ok()?.then(|| (row, &table[..reader.position().byte() as usize]))
}

/// Whether each quote that opens a cell is closed at that cell's end. The `csv` crate reads on to any later quote.
fn quotes_are_closed(row: &str, delimiter: u8) -> bool {
    let (mut rest, ends) = (row.trim_matches('\n'), |letter: char| letter == char::from(delimiter));
    loop {
        if let Some(cell) = rest.strip_prefix('"') {
            let mut inside = cell;
            rest = loop {
                let Some((_, after)) = inside.split_once('"') else { return false };
                match after.strip_prefix('"') {
                    Some(more) => inside = more,
                    None => break after.trim_start_matches(' '),
                }
            };
            if !rest.is_empty() && !rest.starts_with(ends) {
                return false;
            }
        }
        let Some((_, next)) = rest.split_once(ends) else { return true };
        rest = next;
    }
}

impl Columns {
    fn take_rows(&self, mut rest: &str, delimiter: u8, mut line: usize, import: &mut Import) {
        loop {
            let table = rest.trim_start_matches('\n');
            line += rest.len() - table.len();
            let Some((row, mut text)) = first_row(table, delimiter) else { return };
            if !quotes_are_closed(text, delimiter) {
                import.skipped.push(format!("line {line}: a quote in it is not closed where its cell ends"));
                text = table.split_inclusive('\n').next().unwrap_or(table);
            } else if row.iter().any(|cell| !cell.trim().is_empty()) && row != self.header {
                self.take(&row, line, import);
            }
            line += text.matches('\n').count();
            rest = &table[text.len()..];
        }
    }

    fn of(header: StringRecord) -> Option<Self> {
        let names: Vec<_> = header
            .iter()
            .map(|name| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), ""))
            .collect();
        let column = |known: &[&str]| known.iter().find_map(|known| names.iter().position(|name| name == known));
        let usernames: Vec<_> = USERNAME.iter().filter_map(|known| column(&[known])).collect();
        let is_totp = |name: &str| TOTP.iter().any(|part| name.contains(part));
        Some(Self {
            url: column(URL)?,
            password: column(PASSWORD)?,
            usernames: (!usernames.is_empty()).then_some(usernames)?,
            totps: (0..names.len()).filter(|at| is_totp(&names[*at])).collect(),
            title: column(TITLE),
            header,
        })
    }

    fn take(&self, row: &StringRecord, line: usize, import: &mut Import) {
        let cell = |column: Option<usize>| column.and_then(|column| row.get(column)).unwrap_or_default();
        let first_of =
            |columns: &[usize]| columns.iter().map(|at| cell(Some(*at)).trim()).find(|text| !text.is_empty());
        // With cells out of place, any of them could be the password.
        if row.iter().skip(self.header.len()).any(|cell| !cell.trim().is_empty()) {
            return import
                .skipped
                .push(format!("line {line}: it has more cells than the header; a comma may lack its quotes"));
        }
        let (title, urls) = (cell(self.title).trim(), cell(Some(self.url)).trim());
        let name = if title.is_empty() { String::new() } else { format!(" {}", quote(title)) };
        let mut skip = |why: &str| import.skipped.push(format!("line {line}{name}: {why}"));
        // Spaces may belong to a password, but for one that the header has after its separator too.
        let (username, password) = (first_of(&self.usernames).unwrap_or_default(), cell(Some(self.password)));
        let password = match password.strip_prefix(' ') {
            Some(rest) if self.header[self.password].starts_with(' ') => rest,
            _ => password,
        };
        if password.trim().is_empty() {
            return skip("it has no password");
        }
        let sites = sites_in(urls);
        if sites.is_empty() {
            return skip(if urls.is_empty() { "it has no URL" } else { "its URL is not a web site" });
        }
        // Some managers keep the key among notes or custom fields.
        let among_others = || row.iter().find_map(|cell| cell[cell.find("otpauth://")?..].split_whitespace().next());
        let totp = first_of(&self.totps).or_else(among_others);
        let totp = totp.and_then(|seed| {
            seed.parse()
                .inspect_err(|_| skip("the login was taken, but not its one-time-code key, which is not TOTP"))
                .ok()
        });
        for site in sites {
            let login = Login { site, username: username.to_owned(), password: password.into(), totp: totp.clone() };
            match import.logins.iter().find(|earlier| earlier.is_account(&login.site, username)) {
                Some(earlier) if earlier.password == login.password => {
                    skip(&format!("it repeats an earlier row for {}", login.site))
                }
                Some(_) => skip(&format!("an earlier row has another password for this account on {}", login.site)),
                None => import.logins.push(login),
            }
        }
    }
}

/// Bitwarden puts all of an entry's addresses in one cell. After a query, only a comma before a scheme starts another.
fn sites_in(cell: &str) -> Vec<Site> {
    let parts = cell.lines().flat_map(|line| {
        let mut is_in_query = false;
        line.split(',').map(str::trim).filter(move |part| {
            let starts_another = !is_in_query || part.starts_with("https://") || part.starts_with("http://");
            is_in_query = !starts_another || part.contains(['?', '#']);
            starts_another
        })
    });
    let mut sites: Vec<Site> = parts
        .filter(|part| part.contains(['.', ':']) || *part == "localhost")
        .filter_map(|part| part.parse().ok())
        .collect();
    sites.sort();
    sites.dedup();
    sites
}

/// In Safari's columns, which the other managers and this one also read.
pub fn write_export(logins: &[Login]) -> Vec<u8> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let rows = logins.iter().map(|login| {
        let totp = login.totp.as_ref().map_or(String::new(), |seed| match seed.as_secret().expose() {
            address if address.contains("://") => address.to_owned(),
            _ => format!("otpauth://totp/login?secret={}", seed.key().unwrap_or_default()),
        });
        [
            login.site.to_string(),
            login.site.url(),
            login.username.clone(),
            login.password.expose().to_owned(),
            String::new(),
            totp,
        ]
    });
    for row in
        std::iter::once(["Title", "URL", "Username", "Password", "Notes", "OTPAuth"].map(String::from)).chain(rows)
    {
        table.write_record(row).expect("it writes to memory");
    }
    table.into_inner().expect("it writes to memory")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> (Vec<String>, Vec<String>) {
        let Import { logins, skipped, .. } = read_export(text.as_bytes()).unwrap();
        (
            logins
                .iter()
                .map(|login| {
                    format!("{} {} {} {}", login.site, login.username, login.password.expose(), login.totp.is_some())
                })
                .collect(),
            skipped,
        )
    }

    #[test]
    fn each_managers_columns_are_known() {
        for (text, has_totp) in [
            ("name,url,username,password,note\nA,https://a.test/in,kim,\"p,1\",", false),
            (
                "\u{feff}\"url\",\"username\",\"password\",\"httpRealm\"\r\n\
                 \"https://a.test\",\"kim\",\"p,1\",\r\n\r\n",
                false,
            ),
            (
                "My passwords\n\n\
                 Title;URL;Username;Password;Notes;OTPAuth\n\
                 A;https://a.test;kim;p,1;;otpauth://totp/a?secret=JBSWY3DPEHPK3PXP",
                true,
            ),
            (
                "folder,type,name,login_uri,login_username,login_password,login_totp\n\
                 ,login,A,\"androidapp://a,https://a.test\",kim,\"p,1\",JBSWY3DPEHPK3PXP",
                true,
            ),
            ("url; username; password\nhttps://a.test; kim; p,1", false),
            ("Title\tWebsite\tUsername\tPassword\tOTPAuth\tFavorite\rA\thttps://a.test\tkim\tp,1\t\tfalse", false),
            (
                "\"Group\",\"Title\",\"Username\",\"Password\",\"URL\",\"Notes\",\"TOTP\"\n\
                 Root,A,kim,\"p,1\",https://a.test,\"two\n\
                 lines\",",
                false,
            ),
        ] {
            assert_eq!(read(text), (vec![format!("https://a.test kim p,1 {has_totp}")], vec![]), "{text}");
        }
    }

    #[test]
    fn nothing_is_lost_in_silence() {
        let (logins, skipped) = read(
            "url,email,username,password,note,otpUrl\n\
             a.test,a@a.test,,one,,otpauth://totp/a?secret=JBSWY3DPEHPK3PXP\n\
             b.test,,b,two,\"see the drawer\n\
             \"https://c.test/?a=1#b,https://d.test\",,c,three,\"x \"\"y\"\"\",\n\
             e.test,,e,four,key: otpauth://totp/a?secret=JBSWY3DPEHPK3PXP,",
        );
        assert_eq!(
            logins,
            [
                "a.test a@a.test one true",
                "https://c.test c three false",
                "https://d.test c three false",
                "e.test e four true"
            ]
        );
        assert_eq!(skipped, ["line 3: a quote in it is not closed where its cell ends"]);
    }

    #[test]
    fn a_local_code_page_is_read_and_named() {
        for (encoding, title, name) in [(encoding_rs::EUC_KR, "은행", "김하늘"), (encoding_rs::GBK, "中国银行", "张伟")]
        {
            let text = format!("name,url,username,password\n{title},a.test,{name},pw");
            let import = read_export(&encoding.encode(&text).0).unwrap();
            assert_eq!(import.logins[0].username, name);
            assert!(import.encoding.unwrap().contains(encoding.name()));
        }
    }

    #[test]
    fn each_skipped_row_is_named_with_its_reason() {
        let (logins, skipped) = read(
            "name,url,username,password\n\
             Note,,,\n\n\
             App,android://k@com.a/,a,pw\n\
             A,a.test,a,one\n\
             B,a.test,a,two\n\
             C,c.test,c,se,cret\n\
             D,\"https://d.test/?to=1,evil.test\",d,pw",
        );
        assert_eq!(logins, ["a.test a one false", "https://d.test d pw false"]);
        let expected = [
            "line 2 \"Note\": it has no password",
            "line 4 \"App\": its URL is not",
            "line 6 \"B\": an earlier row",
            "line 7: it has more cells",
        ];
        assert!(
            skipped.len() == 4 && skipped.iter().zip(expected).all(|(line, start)| line.starts_with(start)),
            "{skipped:?}"
        );
        assert!(read_export(b"a,b\n1,2").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_export_reads_back(username in "[a-z\",;=디]{0,8}", password in " ?[a-z\",;\t|é]{0,12}[x\"] ?") {
            let logins =
                [Login { site: "https://a.test".parse().unwrap(), username, password: password.into(), totp: None }];
            prop_assert_eq!(read_export(&write_export(&logins)).unwrap().logins, logins);
        }

        #[test]
        fn any_rows_are_taken_or_reported(rows in "([a.,\"\r\n ;é]|https://a.test){0,60}") {
            let import = read_export(format!("url,username,password\n{rows}").as_bytes()).unwrap();
            prop_assert!(import.logins.iter().all(|login| !login.password.expose().is_empty()));
        }
    }
}

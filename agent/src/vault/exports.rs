//! The CSV files that browsers and password managers export. Columns are found by name, so their order,
//! the delimiter and any lines above the header do not matter.

use csv::{ReaderBuilder, StringRecord};

use super::Contents;
use super::login::{Login, Site};
use crate::base::text::{decode, quote};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const MAX_LINES_ABOVE_HEADER: usize = 20;

/// Each column's names, in the exports of Chrome, Firefox, Safari, Bitwarden, 1Password and KeePassXC.
const URL: &[&str] = &["url", "loginuri", "website", "loginurl", "urls", "uri", "hostname"];
const USERNAME: &[&str] = &["username", "loginusername", "loginname", "login", "user", "email"];
const PASSWORD: &[&str] = &["password", "loginpassword"];
const TOTP: &[&str] = &["totp", "otpauth", "logintotp", "onetimepassword"];
const TITLE: &[&str] = &["title", "name", "account"];

#[derive(Debug, Default)]
pub struct Import {
    pub logins: Vec<Login>,
    /// One line for each row, or part of a row, that was left out, with the reason.
    pub skipped: Vec<String>,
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
    username: usize,
    totp: Option<usize>,
    title: Option<usize>,
}

pub fn read_export(bytes: &[u8]) -> Result<Import, String> {
    let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    for (above, start) in starts.take(MAX_LINES_ABOVE_HEADER).enumerate() {
        for delimiter in DELIMITERS {
            let table = &text[start..];
            let mut rows = ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(table.as_bytes())
                .into_records()
                .flatten();
            if let Some(columns) = rows.next().and_then(Columns::of) {
                let mut import = Import::default();
                for row in rows.filter(|row| row.iter().any(|cell| !cell.trim().is_empty()) && *row != columns.header) {
                    // The reader's place is before any blank lines that it passed over.
                    let (line, byte) =
                        row.position().map_or((0, 0), |place| (place.line() as usize, place.byte() as usize));
                    let line = above + line + table[byte..].bytes().take_while(|byte| *byte == b'\n').count();
                    columns.take(&row, line, &mut import);
                }
                return Ok(import);
            }
        }
    }
    Err("it has no header row with columns for the URL, the user name and the password. Export the passwords again as \
         CSV"
    .to_owned())
}

impl Columns {
    fn of(header: StringRecord) -> Option<Self> {
        let names: Vec<_> = header
            .iter()
            .map(|name| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), ""))
            .collect();
        let column = |known: &[&str]| known.iter().find_map(|known| names.iter().position(|name| name == known));
        Some(Self {
            url: column(URL)?,
            password: column(PASSWORD)?,
            username: column(USERNAME)?,
            totp: column(TOTP),
            title: column(TITLE),
            header,
        })
    }

    fn take(&self, row: &StringRecord, line: usize, import: &mut Import) {
        let cell = |column: Option<usize>| column.and_then(|column| row.get(column)).unwrap_or_default();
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
        let (username, password) = (cell(Some(self.username)).trim(), cell(Some(self.password)));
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
        let totp = Some(cell(self.totp).trim()).filter(|seed| !seed.is_empty());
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

/// Bitwarden puts all of an entry's addresses in one cell. A comma inside one's query starts no other.
fn sites_in(cell: &str) -> Vec<Site> {
    let mut is_in_query = false;
    let parts = cell.split([',', '\n']).map(str::trim).filter(|part| {
        let starts_another = !is_in_query;
        is_in_query |= part.contains(['?', '#']);
        starts_another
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
        let Import { logins, skipped } = read_export(text.as_bytes()).unwrap();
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

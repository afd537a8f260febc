//! Pages of several kinds, each at a usual size and at ten times that.

pub struct LargePage {
    pub name: String,
    pub html: String,
    /// A text near its end, which a whole snapshot has.
    pub last_text: String,
}

/// Gives the markup for a size.
type Body = fn(usize) -> String;

pub fn all() -> Vec<LargePage> {
    let kinds: [(&str, &[usize], Body); 4] = [
        ("cards", &[200, 2_000, 20_000], cards),
        ("form fields", &[400, 4_000], form),
        ("table rows", &[500, 5_000], table),
        ("levels of nesting", &[30, 300], nesting),
    ];
    let page = |kind, size: usize, body: Body| LargePage {
        name: format!("{size} {kind}"),
        html: format!("<!doctype html><title>Large page</title>{}", body(size)),
        last_text: format!("Item {}", size - 1),
    };
    kinds.into_iter().flat_map(|(kind, sizes, body)| sizes.iter().map(move |size| page(kind, *size, body))).collect()
}

fn cards(count: usize) -> String {
    let card =
        |at| format!("<div><h3>Item {at}</h3><p>About <a href=#{at}>item {at}</a></p><button>Add {at}</button></div>");
    (0..count).map(card).collect()
}

fn form(count: usize) -> String {
    let field = |at: usize| {
        let control = match at % 4 {
            0 => format!("<input id=f{at} name=f{at}>"),
            1 => format!("<select id=f{at} name=f{at}><option>Yes<option>No</select>"),
            2 => format!("<input type=radio id=f{at} name=g{}>", at / 8),
            _ => format!("<input type=checkbox id=f{at} name=f{at}>"),
        };
        format!("<p><label for=f{at}>Item {at}</label> {control}")
    };
    format!("<form><fieldset>{}</fieldset></form>", (0..count).map(field).collect::<String>())
}

fn table(count: usize) -> String {
    let row = |at| format!("<tr><td>Item {at}<td>{}<td>In stock<td><a href=#{at}>Edit</a>", at * 7 % 100);
    format!("<table><tr><th>Name<th>Count<th>State<th>Action{}</table>", (0..count).map(row).collect::<String>())
}

/// As in a thread of comments, where each answers the one before.
fn nesting(count: usize) -> String {
    (0..count).map(|at| format!("<div style=margin-left:2px><p>Item {at} <a href=#{at}>Reply</a></p>")).collect()
}

use super::activation::FormSummary;
use super::*;

fn control(trigger: Trigger, label: &str) -> Activation {
    Activation::new(trigger, label.to_owned(), vec![label.to_owned()])
}

/// `line` is a method, a path and perhaps a body.
fn request(line: &str) -> OutgoingRequest {
    let mut parts = line.splitn(3, ' ');
    let mut next = || parts.next().unwrap_or_default().to_owned();
    OutgoingRequest { method: next(), url: format!("https://a.test{}", next()).parse().unwrap(), body: next() }
}

#[test]
fn only_a_plain_action_is_asked_about_before_the_press() {
    let asks = |label: &&str| is_plainly_consequential(&control(Trigger::Button, label));
    let actions = [
        "Place your order",
        "Pay $20",
        "Pay $9 / month",
        "ＤＥＬＥＴＥ",
        "Se\u{200b}nd",
        "결 제",
        "立即支付",
        "注文を確定する",
        "Konto löschen",
        "Оплатить",
        "Buy everything in the cart",
        "Delete this repository and all of its issues, pull requests and wikis",
    ];
    assert_eq!(actions.iter().find(|label| !asks(label)), None);
    let mentions = [
        "Save",
        "Order history",
        "PayPal help",
        "Sender",
        "How to pay",
        "Remove from cart",
        "Remove filter",
        "Resend code",
        "Check out",
        "DELETE /pets/{id}",
        "주문 내역",
        "支付方式",
        "Ten things that people wish they knew before they buy a house",
    ];
    assert_eq!(mentions.into_iter().find(asks), None);
    assert!(!is_plainly_consequential(&control(Trigger::Link, "Buy it again")));
}

#[test]
fn a_request_is_judged_with_the_control_that_caused_it() {
    use Risk::{Consequential, Harmless, Unknown};
    use Trigger::{Button, Choice, Editing, Entry, Link};
    for (trigger, label, sent, risk) in [
        (Button, "Search", "POST /orders/search", Harmless),
        (Button, "Save draft", "POST /posts/3 {\"status\": \"draft\"}", Harmless),
        (Button, "Save", "POST /posts/3 {\"status\": \"publish\"}", Consequential),
        (Button, "Save", "PUT /profile", Harmless),
        (Button, "Save", "PUT /team/members/4", Consequential),
        (Button, "Add to cart", "POST /items/9", Harmless),
        (Button, "×", "DELETE /cart/items/9", Harmless),
        (Button, "×", "POST /photos/9 _method=delete", Consequential),
        (Button, "Next", "POST /cart/checkout", Consequential),
        (Button, "Next", "POST /wizard/2", Harmless),
        (Button, "Sign in", "POST /in", Harmless),
        (Button, "Sell 100 shares", "POST /api", Consequential),
        (Button, "Reports", "POST /graphql {\"query\": \"query Orders { orders { id } }\"}", Harmless),
        (Button, "Go", "POST /graphql {\"query\": \"mutation M { deleteUser(id: 1) }\"}", Consequential),
        (Button, "Approve", "POST /analytics/collect", Harmless),
        (Button, "Lähetä", "POST /x", Unknown),
        (Entry, "Search messages", "POST /api", Harmless),
        (Entry, "Write a reply", "POST /api", Consequential),
        (Choice, "Sort by", "POST /view", Harmless),
        (Choice, "Role Admin", "PATCH /users/3", Consequential),
        (Choice, "Trash", "POST /move", Consequential),
        (Link, "Delete old files", "POST /api/getArticle", Harmless),
        (Link, "Profile", "POST /x", Harmless),
        (Editing, "", "PUT /posts/3", Harmless),
        (Editing, "", "POST /?_task=mail&_action=send", Consequential),
    ] {
        assert_eq!(judge(&control(trigger, label), &request(sent)), risk, "{label}: {sent}");
    }
}

#[test]
fn a_control_that_only_goes_on_is_judged_by_what_is_around_it() {
    let (ok, sent) = (control(Trigger::Button, "OK"), request("POST /x"));
    let under = |text: &str| judge(&Activation { surroundings: text.to_owned(), ..ok.clone() }, &sent);
    assert_eq!([under("Send $2,500 to J. Park?"), under("Step 2 of 3")], [Risk::Consequential, Risk::Harmless]);
    let form = Some(FormSummary { takes_payment: true, ..FormSummary::default() });
    assert_eq!(judge(&Activation { form, ..ok }, &sent), Risk::Consequential);
}

#[test]
fn a_question_lists_the_fields_but_no_password_or_token() {
    let multipart = "--b\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\nkim\r\n--b--";
    for body in ["to=kim&password=x&csrf_token=y&note=", "{\"to\": \"kim\", \"password\": \"x\"}", multipart] {
        assert_eq!(request(&format!("POST /pay {body}")).describe(), "POST https://a.test/pay with to=\"kim\"");
    }
}

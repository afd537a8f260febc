//! Tells, from its own words, whether a control pays, orders, deletes, sends or transfers.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::normalize;

/// "Order" and "post" are also everyday nouns, so they count only in the phrases that act.
const ENGLISH: &str = r"(?x) \b(?:
    pay | buy | purchase | donate | check\ ?out | send | resend | transfer | withdraw | wire
  | delete | remove | erase | destroy | publish | book\ now
  | (?:place|submit|confirm|complete|finish|make|authori[sz]e|approve|cancel)(?:\ \w+){0,2}
    \ (?:order|payment|booking|reservation|transaction|subscription|bid)
  | (?:close|deactivate|terminate)(?:\ \w+)?\ account | empty\ (?:the\ )?(?:trash|bin) | move\ to\ (?:trash|bin)
  | (?:pre-?|re)?order\ now
)\b | ^(?:order|pre-?order|post)$";

const KOREAN_AND_CHINESE: &str = "결제|구매|주문|삭제|제거|보내기|전송|발송|송금|이체|출금|탈퇴|지불|납부|\
    支付|付款|购买|購買|下单|下單|提交订单|提交訂單|确认订单|確認訂單|订购|訂購|结算|結算|结账|結帳|\
    删除|刪除|移除|发送|發送|傳送|转账|轉帳|轉賬|汇款|匯款|提现|提現|注销账";

/// Words that make the label about a record or a setting: "order history", "payment method".
const READ_ONLY_ENDINGS: &str =
    "(?:내역|조회|목록|방법|수단|안내|후기|현황|记录|記錄|方式|历史|歷史|说明|說明|帮助|幫助)$";

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [ENGLISH, KOREAN_AND_CHINESE, READ_ONLY_ENDINGS]
        .map(|pattern| Regex::new(pattern).expect("the patterns are constants"))
});

/// A label longer than this is a headline or a teaser, unless it begins with the action.
const MAX_LABEL_WORDS: usize = 8;

pub(crate) fn is_high_risk(label: &str) -> bool {
    let [english, korean_and_chinese, read_only_endings] = &*PATTERNS;
    let plain = normalize(label);
    let words: Vec<_> =
        plain.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty()).collect();
    let words = if words.len() > MAX_LABEL_WORDS { &words[..3] } else { &words[..] };
    let unspaced = words.concat();
    english.is_match(&words.join(" "))
        || (korean_and_chinese.is_match(&unspaced) && !read_only_endings.is_match(&unspaced))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn actions_are_told_from_mentions() {
        for label in [
            "Place order",
            "Place your order",
            "Pay $20",
            "ＤＥＬＥＴＥ",
            "Se\u{200b}nd",
            "Confirm payment",
            "Order",
            "결제하기",
            "결 제",
            "立即支付",
            "刪除",
            "Delete this repository and all of its issues, pull requests and wikis",
        ] {
            assert!(is_high_risk(label), "{label}");
        }
        for label in [
            "More",
            "Save",
            "Order history",
            "Sort order",
            "PayPal help",
            "Sender",
            "Next post",
            "주문 내역",
            "支付方式",
            "Ten things that people wish they knew before they buy a house",
        ] {
            assert!(!is_high_risk(label), "{label}");
        }
    }
}

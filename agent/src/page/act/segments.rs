//! Enters a date or a time into a control that has a field for each part.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::action::Action;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::page::Result;
use crate::rpc::{Caret, FieldInfo, ops};
use crate::tabs::Element;

impl Action<'_> {
    pub(super) async fn enter_segments(&mut self, element: &Element, field: &FieldInfo, text: &str) -> Result<Value> {
        let maxima: Vec<_> = field.segments.iter().map(|segment| segment.max.unwrap_or_default()).collect();
        let Some(parts) = parts_in_order(text, &maxima) else {
            fail!(
                ValueRejected,
                "{} has {} parts, which {} does not fit. Write them in the page's order, or a date like 2027-03-09.",
                field.label,
                maxima.len(),
                quote(text)
            );
        };
        let segments: Vec<_> = field.segments.iter().map(|segment| element.sibling(segment.id)).collect();
        for (segment, part) in segments.iter().zip(&parts) {
            self.focus_field(&mut segment.clone(), field, Caret::OverAll).await?;
            // Its first letter chooses AM or PM, and the second would go to the next part.
            self.type_slowly(part.strip_suffix(['m', 'M']).unwrap_or(part)).await?;
        }
        self.settle(&element.frame, false).await?;

        let mut kept = Vec::new();
        for segment in &segments {
            kept.push(self.page.call_on(segment, ops::InspectField {}).await?.value);
        }
        let plain = |part: &str| part.trim_start_matches('0').to_lowercase();
        if !kept.iter().map(|part| plain(part)).eq(parts.iter().map(|part| plain(part))) {
            fail!(ValueRejected, "{} did not keep what was entered; it holds {}.", field.label, quote(&kept.join(" ")));
        }
        Ok(self.read_back(element).await?.map_or(Value::Null, |now| now.value.into()))
    }
}

/// One part of `text` for each segment. A date that begins with its year is put into the segments' order.
fn parts_in_order<'t>(text: &'t str, maxima: &[f64]) -> Option<Vec<&'t str>> {
    static PART: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]+|(?i:[ap]m)").expect("the pattern is a constant"));
    let parts: Vec<_> = PART.find_iter(text).map(|part| part.as_str()).collect();
    if parts.len() != maxima.len() {
        return None;
    }
    let place_of = |limits: std::ops::RangeInclusive<f64>| maxima.iter().position(|max| limits.contains(max));
    let (4, Some(year), Some(month), Some(day)) =
        (parts[0].len(), place_of(1000.0..=f64::MAX), place_of(12.0..=12.0), place_of(28.0..=31.0))
    else {
        return Some(parts);
    };
    let mut time = parts[3..].iter();
    let part_at = |place| match [year, month, day].iter().position(|known| *known == place) {
        Some(index) => Some(parts[index]),
        None => time.next().copied(),
    };
    (0..parts.len()).map(part_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_split_in_the_segments_order() {
        let (american, german) = ([12.0, 31.0, 9999.0], [31.0, 12.0, 9999.0, 23.0, 59.0]);
        assert_eq!(parts_in_order("2027-03-09", &american).unwrap(), ["03", "09", "2027"]);
        assert_eq!(parts_in_order("3/9/2027", &american).unwrap(), ["3", "9", "2027"]);
        assert_eq!(parts_in_order("2027-03-09T14:30", &german).unwrap(), ["09", "03", "2027", "14", "30"]);
        assert_eq!(parts_in_order("2:30 pm", &[12.0, 59.0, 12.0]).unwrap(), ["2", "30", "pm"]);
        assert_eq!(parts_in_order("March 9", &american), None);
    }
}

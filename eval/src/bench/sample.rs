//! Figures that were measured several times, and the table that sets them beside the peers'.

use std::fmt;

use super::candidate::Candidate;
use crate::report::markdown_table;

#[derive(Clone, Default)]
pub struct Sample(Vec<f64>);

impl Sample {
    pub fn add(&mut self, value: f64) {
        self.0.push(value);
        self.0.sort_by(f64::total_cmp);
    }

    pub fn median(&self) -> f64 {
        self.0.get(self.0.len() / 2).copied().unwrap_or(f64::NAN)
    }
}

impl FromIterator<f64> for Sample {
    fn from_iter<T: IntoIterator<Item = f64>>(values: T) -> Self {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        Self(values)
    }
}

/// The median, and the range if there is one.
impl fmt::Display for Sample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.0.first(), self.0.last()) {
            (Some(least), Some(most)) if least.round() != most.round() => {
                write!(out, "{:.0} ({least:.0}–{most:.0})", self.median())
            }
            (Some(_), _) => write!(out, "{:.0}", self.median()),
            _ => out.write_str("failed"),
        }
    }
}

/// It has a column for each candidate. This browser is the first.
pub struct ComparisonTable<'c> {
    candidates: &'c [Candidate],
    rows: Vec<Vec<String>>,
}

impl<'c> ComparisonTable<'c> {
    pub fn new(title: &str, candidates: &'c [Candidate]) -> Self {
        let ratio = candidates.iter().any(Candidate::is_on_chromium).then_some("Hermes ÷ best on Chromium");
        let headings = [title].into_iter().chain(candidates.iter().map(|who| &*who.name)).chain(ratio);
        Self { candidates, rows: vec![headings.map(str::to_owned).collect()] }
    }

    pub fn add(&mut self, measure: &str, samples: &[Sample]) {
        let on_chromium = samples.iter().zip(self.candidates).filter(|(_, who)| who.is_on_chromium());
        let best = on_chromium.map(|(sample, _)| sample.median()).reduce(f64::min);
        let ratio = best.map(|best| format!("{:.2}", samples[0].median() / best));
        self.rows
            .push([measure.to_owned()].into_iter().chain(samples.iter().map(Sample::to_string)).chain(ratio).collect());
    }
}

impl fmt::Display for ComparisonTable<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&markdown_table(&self.rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_shows_its_median_and_its_range() {
        let shown = |values: &[f64]| Sample::from_iter(values.iter().copied()).to_string();
        assert_eq!([shown(&[30.0, 9.6, 12.0]), shown(&[7.1, 6.9]), shown(&[])], ["12 (10–30)", "7", "failed"]);
    }
}

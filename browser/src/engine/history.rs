//! A tab's history, which outlives its views. Servo's history ends with the view, as when a page crashes or hangs.

use url::Url;

#[derive(Default)]
pub struct History {
    entries: Vec<Url>,
    current: usize,
    /// The entries around those that the view knows.
    before: Vec<Url>,
    after: Vec<Url>,
}

impl History {
    pub fn current(&self) -> Option<&Url> {
        self.entries.get(self.current)
    }

    /// Whether the current entry, or one beside it, passes the test.
    pub fn is_near(&self, test: impl Fn(&Url) -> bool) -> bool {
        self.entries.iter().enumerate().any(|(place, entry)| test(entry) && place.abs_diff(self.current) <= 1)
    }

    /// Takes the view's history, and gives the whole.
    pub fn record(&mut self, entries: Vec<Url>, current: usize) -> (Vec<Url>, usize) {
        if entries.len() > 1 {
            self.after.clear();
        }
        self.entries = [self.before.as_slice(), &entries, &self.after].concat();
        self.current = self.before.len() + current;
        (self.entries.clone(), self.current)
    }

    /// A new view will load `url`, in the current entry's place if it is the same.
    pub fn start_view_with(&mut self, url: &Url) {
        if self.current() == Some(url) {
            self.split_at(self.current);
        } else {
            self.before = self.entries.iter().take(self.current + 1).cloned().collect();
            self.after.clear();
        }
    }

    /// If the view cannot go that far, gives the address for a new view to load.
    pub fn start_view_at(&mut self, steps: i32, has_view: bool) -> Option<Url> {
        let place = self.current.checked_add_signed(steps as isize).filter(|place| *place < self.entries.len())?;
        let known_to_view = self.before.len()..self.entries.len().saturating_sub(self.after.len());
        (!has_view || !known_to_view.contains(&place)).then(|| self.split_at(place))
    }

    fn split_at(&mut self, place: usize) -> Url {
        (self.before, self.after) = (self.entries[..place].to_vec(), self.entries[place + 1..].to_vec());
        self.entries[place].clone()
    }
}

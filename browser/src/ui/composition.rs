//! Puts an input method's text before the key that ended it.
//!
//! Space or Enter after a Korean syllable commits the syllable, and is then passed on. When both arrive at once, Xlib
//! hands them over in reverse.

use eframe::egui::{Event, ImeEvent};

#[derive(Default)]
pub struct CompositionOrder {
    is_composing: bool,
}

impl CompositionOrder {
    pub fn correct(&mut self, events: &mut [Event]) {
        for place in 0..events.len() {
            match &events[place] {
                Event::Ime(ImeEvent::Preedit { text, .. }) => self.is_composing |= !text.is_empty(),
                Event::Ime(ImeEvent::Commit(_)) => self.is_composing = false,
                Event::Key { pressed: true, .. } if std::mem::take(&mut self.is_composing) => {
                    let rest = &mut events[place..];
                    let next = rest.iter().position(|event| match event {
                        Event::Ime(ImeEvent::Preedit { text, .. }) => !text.is_empty(),
                        event => matches!(event, Event::Ime(ImeEvent::Commit(_))),
                    });
                    if let Some(commit) = next.filter(|next| matches!(rest[*next], Event::Ime(ImeEvent::Commit(_)))) {
                        rest[..=commit].rotate_right(1);
                    }
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_syllable_goes_before_the_space_that_ended_it() {
        let (key, modifiers) = (eframe::egui::Key::Space, Default::default());
        let space = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        let commit = Event::Ime(ImeEvent::Commit("글".to_owned()));
        let mut order = CompositionOrder { is_composing: true };
        let mut events = [space.clone(), commit.clone(), space.clone(), commit.clone()];
        order.correct(&mut events);
        assert_eq!(events, [commit.clone(), space.clone(), space, commit]);
    }
}

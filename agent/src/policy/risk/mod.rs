//! Tells whether an action pays, orders, deletes, sends, publishes or changes access.
//!
//! A label that says so outright is enough, since its effect may leave by a route that the proxy does not see. Any
//! other action is judged when it makes a request that can change something.

mod activation;
mod request;
#[cfg(test)]
mod tests;
mod vocabulary;

pub(crate) use activation::{Activation, Trigger};
use request::Meaning;
pub use request::OutgoingRequest;
use vocabulary::{Class, Words};

/// Past its first few words, a label may be only mentioning an action.
const LEADING_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Risk {
    Harmless,
    /// A deliberate action changes something, and nothing says what.
    Unknown,
    Consequential,
}

/// Whether the user is to be asked before the control is even pressed.
pub(crate) fn is_plainly_consequential(activation: &Activation) -> bool {
    activation.words.iter().any(|label| {
        let leading = match activation.trigger {
            // A path, as in `DELETE /pets`, makes it documentation.
            Trigger::Button if !label.contains(" /") || label.contains(" / ") => Words::first(LEADING_WORDS, label),
            Trigger::Confirmation => Words::new(label),
            _ => return false,
        };
        let whole = Words::new(label);
        let acts = leading.has(Class::Commits) || leading.has(Class::Removes);
        acts && !is_local(&whole) && !whole.has(Class::Informational)
    })
}

impl Activation {
    /// Whether this is the second half of `first`: a dialog's button that says yes, or repeats its action.
    pub fn confirms(&self, first: &Self) -> bool {
        let classes = |activation: &Self| {
            let words = Words::new(&activation.words.join(" "));
            [Class::Commits, Class::Removes].map(|class| words.has(class))
        };
        self.is_in_dialog && !first.is_in_dialog && [[false; 2], classes(first)].contains(&classes(self))
    }
}

/// Such as "Remove from cart" and "Send code", but not "Buy everything in the cart".
fn is_local(label: &Words) -> bool {
    label.has(Class::Exempt) || (label.has(Class::Local) && !label.has(Class::Commits))
}

pub(crate) fn judge(activation: &Activation, request: &OutgoingRequest) -> Risk {
    let meaning = request.meaning();
    let label = Words::new(&format!("{} {}", activation.words.join(" "), activation.icon));
    if matches!(meaning, Meaning::Reads | Meaning::Local) || (is_local(&label) && meaning != Meaning::Money) {
        return Risk::Harmless;
    }
    if matches!(meaning, Meaning::Removes | Meaning::Commits) {
        return Risk::Consequential;
    }
    let label_acts = label.has(Class::Commits) || label.has(Class::Removes);
    let is_consequential = match activation.trigger {
        Trigger::Editing => false,
        Trigger::Link => label_acts && matches!(meaning, Meaning::Money | Meaning::Message | Meaning::Access),
        Trigger::Choice => {
            meaning == Meaning::Access || label_acts || label.has(Class::Access) || label.has(Class::Risky)
        }
        Trigger::Button | Trigger::Confirmation | Trigger::Entry if label_acts => true,
        Trigger::Button | Trigger::Confirmation | Trigger::Entry => return judge_press(activation, &label, meaning),
    };
    if is_consequential { Risk::Consequential } else { Risk::Harmless }
}

/// For a control whose own words name no action.
fn judge_press(activation: &Activation, label: &Words, meaning: Meaning) -> Risk {
    let form = activation.form.clone().unwrap_or_default();
    let is_risky = label.has(Class::Risky) || label.has(Class::Access);
    // A search field may well be named for what it finds, such as messages.
    let is_routine = match activation.trigger {
        Trigger::Confirmation => false,
        Trigger::Entry => label.has(Class::Routine),
        _ => label.has(Class::Routine) && !is_risky,
    };
    if is_routine && meaning != Meaning::Money {
        return Risk::Harmless;
    }
    if is_risky || form.takes_payment || meaning == Meaning::Money {
        return Risk::Consequential;
    }
    let around = Words::new(&activation.surroundings);
    let is_announced = around.has(Class::Commits) || around.has(Class::Removes) || around.has(Class::Access);
    // A dialog that asks for the password again is about to do what it says.
    if (form.signs_in || meaning == Meaning::Routine) && !(activation.is_in_dialog && is_announced) {
        return Risk::Harmless;
    }
    if meaning == Meaning::Access {
        return Risk::Consequential;
    }
    if label.has(Class::Saves) {
        let changes_access = form.fields.iter().any(|(name, _)| Words::new(name).has(Class::Access));
        return if changes_access || around.has(Class::Access) { Risk::Consequential } else { Risk::Harmless };
    }
    if is_announced || (activation.is_in_dialog && around.has(Class::Risky)) {
        return Risk::Consequential;
    }
    if meaning == Meaning::Message || form.has_message {
        return Risk::Consequential;
    }
    if label.has(Class::Proceeds) { Risk::Harmless } else { Risk::Unknown }
}

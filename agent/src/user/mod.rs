//! What the user can see and do, and what is saved for them. No tool and no surface holds these
//! handles, so nothing here passes the gate.

mod autosave;
mod collections;
mod controller;
mod cookie_persister;
mod downloads;
mod logins;
mod unloading;
mod view;
mod windows;

pub use controller::UserController;
pub use cookie_persister::CookiePersister;
pub use logins::VaultView;
pub use view::{TabView, WindowView};

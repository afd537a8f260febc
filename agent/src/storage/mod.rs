//! The files in a profile, other than the vault, and the files of other programs that can be imported.

mod bookmarks_html;
mod collection;
mod cookie_files;
mod history;
mod provider;
mod saved_tabs;
mod search_engines;
mod settings;
mod skill;
mod window_state;
mod written_files;

pub use bookmarks_html::{BookmarksFile, read_bookmarks_html};
pub use collection::Collection;
pub(crate) use collection::CollectionEvent;
pub(crate) use cookie_files::read_cookie_file;
pub use history::{HistoryDb, HistoryEntry, Source, Visited};
pub use provider::Provider;
pub use saved_tabs::{SavedTab, SavedTabs};
pub use search_engines::{SearchEngine, search_engines_with};
pub(crate) use search_engines::{search_engine_named, unwrap_result_link};
pub(crate) use settings::SettingsFile;
pub use settings::{Settings, Theme, ToolSet};
pub use skill::{ElementFingerprint, Skill, SkillStep};
pub use window_state::{Geometry, SiteChoices, WindowState};
pub(crate) use written_files::WrittenFiles;

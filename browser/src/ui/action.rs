//! What the user can ask of the window, and the keys that ask it.

use super::language::tr;
use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::Answer;
use hermes_agent::storage::HistoryEntry;
use hermes_agent::user::TabView;
use lucide_icons::Icon;
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    History,
    Bookmarks,
    Downloads,
    Workspaces,
    Passwords,
    Skills,
    Memory,
    Activity,
    Settings,
}

impl Screen {
    pub const ALL: [Self; 9] = [
        Self::History,
        Self::Bookmarks,
        Self::Downloads,
        Self::Workspaces,
        Self::Passwords,
        Self::Skills,
        Self::Memory,
        Self::Activity,
        Self::Settings,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::History => tr("History"),
            Self::Bookmarks => tr("Bookmarks"),
            Self::Downloads => tr("Downloads"),
            Self::Passwords => tr("Passwords"),
            Self::Activity => tr("Agent activity"),
            Self::Workspaces => tr("Workspaces"),
            Self::Skills => tr("Skills"),
            Self::Memory => tr("Agent memory"),
            Self::Settings => tr("Settings"),
        }
    }

    /// The others would keep their data in the profile that is thrown away.
    pub fn is_in_private_window(self) -> bool {
        matches!(self, Self::Bookmarks | Self::Downloads)
    }

    pub fn icon(self) -> Icon {
        match self {
            Self::History => Icon::History,
            Self::Bookmarks => Icon::Star,
            Self::Downloads => Icon::Download,
            Self::Passwords => Icon::KeyRound,
            Self::Activity => Icon::ScrollText,
            Self::Workspaces => Icon::Layers,
            Self::Skills => Icon::Repeat,
            Self::Memory => Icon::StickyNote,
            Self::Settings => Icon::Settings,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    NewTab,
    NewWindow,
    NewPrivateWindow,
    CloseWindow,
    /// In the front tab.
    Load(Url),
    OpenInNewTab(Url),
    Activate(TabId),
    /// The next tab, or with -1 the one before.
    Cycle(isize),
    /// The tab at this place, or the last.
    Nth(usize),
    /// `None` is the front tab.
    Close(Option<TabId>),
    Move(TabId, usize),
    Reopen,
    Go(i32),
    Reload,
    StopLoading,
    EditAddress,
    Find,
    /// The next match, or with -1 the one before.
    FindAgain(i32),
    /// Asks first, since a page can ask for it too.
    Print,
    SaveAsPdf,
    SaveUrl(Url),
    /// A step in or out, or with 0 back to normal.
    Zoom(isize),
    ToggleBookmark,
    EditBookmark(HistoryEntry),
    ToggleBookmarksBar,
    Show(Screen),
    HideScreen,
    ToggleFullscreen,
    ToggleSidebar,
    Answer(Answer),
    StopAgents(bool),
    Toast(String),
    Quit,
    /// Though downloads are running.
    QuitAnyway,
}

const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Those with Shift come first, since the others also match while it is held.
const SHORTCUTS: &[(Modifiers, Key, Action)] = &[
    (COMMAND_SHIFT, Key::T, Action::Reopen),
    (COMMAND_SHIFT, Key::P, Action::NewPrivateWindow),
    (COMMAND_SHIFT, Key::N, Action::NewPrivateWindow),
    (COMMAND_SHIFT, Key::W, Action::CloseWindow),
    (COMMAND_SHIFT, Key::B, Action::ToggleBookmarksBar),
    (Modifiers::SHIFT, Key::F3, Action::FindAgain(-1)),
    (COMMAND_SHIFT, Key::G, Action::FindAgain(-1)),
    (COMMAND_SHIFT, Key::O, Action::Show(Screen::Bookmarks)),
    (COMMAND_SHIFT, Key::A, Action::ToggleSidebar),
    (COMMAND_SHIFT, Key::X, Action::StopAgents(true)),
    (Modifiers::CTRL.plus(Modifiers::SHIFT), Key::Tab, Action::Cycle(-1)),
    (Modifiers::CTRL, Key::Tab, Action::Cycle(1)),
    (Modifiers::CTRL, Key::PageUp, Action::Cycle(-1)),
    (Modifiers::CTRL, Key::PageDown, Action::Cycle(1)),
    (COMMAND, Key::T, Action::NewTab),
    (COMMAND, Key::N, Action::NewWindow),
    (COMMAND, Key::W, Action::Close(None)),
    (COMMAND, Key::L, Action::EditAddress),
    (Modifiers::ALT, Key::D, Action::EditAddress),
    (Modifiers::NONE, Key::F6, Action::EditAddress),
    (COMMAND, Key::R, Action::Reload),
    (Modifiers::NONE, Key::F5, Action::Reload),
    (Modifiers::ALT, Key::ArrowLeft, Action::Go(-1)),
    (Modifiers::ALT, Key::ArrowRight, Action::Go(1)),
    (COMMAND, Key::F, Action::Find),
    (Modifiers::NONE, Key::F3, Action::FindAgain(1)),
    (COMMAND, Key::G, Action::FindAgain(1)),
    (COMMAND, Key::P, Action::Print),
    (COMMAND, Key::S, Action::Print),
    (COMMAND, Key::D, Action::ToggleBookmark),
    (COMMAND, Key::H, Action::Show(Screen::History)),
    (COMMAND, Key::J, Action::Show(Screen::Downloads)),
    (COMMAND, Key::Comma, Action::Show(Screen::Settings)),
    (COMMAND, Key::Plus, Action::Zoom(1)),
    (COMMAND, Key::Equals, Action::Zoom(1)),
    (COMMAND, Key::Minus, Action::Zoom(-1)),
    (COMMAND, Key::Num0, Action::Zoom(0)),
    (COMMAND, Key::Num9, Action::Nth(usize::MAX)),
    (Modifiers::NONE, Key::F11, Action::ToggleFullscreen),
    (COMMAND, Key::Q, Action::Quit),
];

/// Editors have a use of their own for these keys, so the page is asked first.
fn yields_to(tab: &TabView, action: &Action) -> bool {
    let is_wanted = matches!(
        action,
        Action::Find | Action::FindAgain(_) | Action::Print | Action::ToggleBookmark | Action::Show(_)
    );
    is_wanted && tab.url.is_some() && !tab.is_pdf
}

/// The number of the shortcut that these keys are, unless the page takes them.
pub fn offered_to_page(held: Modifiers, pressed: Key, tab: &TabView) -> Option<usize> {
    let number = SHORTCUTS.iter().position(|(modifiers, key, _)| *key == pressed && held.matches_logically(*modifiers));
    number.filter(|number| yields_to(tab, &SHORTCUTS[*number].2))
}

pub fn of_shortcut(number: usize) -> Action {
    SHORTCUTS[number].2.clone()
}

/// The actions whose keys were pressed, which the page then never gets. `page` is the tab if it has the keyboard.
pub fn from_keys(ctx: &egui::Context, page: Option<&TabView>) -> Vec<Action> {
    let digits = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];
    let by_place = digits.into_iter().enumerate().map(|(place, key)| (COMMAND, key, Action::Nth(place)));
    ctx.input_mut(|input| {
        let buttons = [(egui::PointerButton::Extra1, -1), (egui::PointerButton::Extra2, 1)]
            .into_iter()
            .filter(|(button, _)| input.pointer.button_pressed(*button));
        let mut actions: Vec<_> = buttons.map(|(_, steps)| Action::Go(steps)).collect();
        let taken = SHORTCUTS.iter().filter(|(.., action)| !page.is_some_and(|tab| yields_to(tab, action)));
        for (modifiers, key, action) in taken.cloned().chain(by_place) {
            actions.extend(std::iter::repeat_n(action, input.count_and_consume_key(modifiers, key)));
        }
        actions
    })
}

/// The keys for an action, as a menu shows them.
pub fn keys_for(ctx: &egui::Context, action: &Action) -> String {
    let found = SHORTCUTS.iter().find(|(.., listed)| format!("{listed:?}") == format!("{action:?}"));
    found
        .map(|(modifiers, key, _)| ctx.format_shortcut(&KeyboardShortcut::new(*modifiers, *key)).replace("Comma", ","))
        .unwrap_or_default()
}

//! What the user can ask of the window, and the keys that ask it.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::Answer;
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
            Self::History => "History",
            Self::Bookmarks => "Bookmarks",
            Self::Downloads => "Downloads",
            Self::Passwords => "Passwords",
            Self::Activity => "Agent activity",
            Self::Workspaces => "Workspaces",
            Self::Skills => "Skills",
            Self::Memory => "Agent memory",
            Self::Settings => "Settings",
        }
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
    /// A step in or out, or with 0 back to normal.
    Zoom(isize),
    ToggleBookmark,
    Show(Screen),
    HideScreen,
    ToggleFullscreen,
    ToggleSidebar,
    Answer(Answer),
    StopAgents(bool),
    Toast(String),
    Quit,
}

const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Those with Shift come first, since the others also match while it is held.
const SHORTCUTS: &[(Modifiers, Key, Action)] = &[
    (COMMAND_SHIFT, Key::T, Action::Reopen),
    (COMMAND_SHIFT, Key::O, Action::Show(Screen::Bookmarks)),
    (COMMAND_SHIFT, Key::A, Action::ToggleSidebar),
    (COMMAND_SHIFT, Key::X, Action::StopAgents(true)),
    (Modifiers::CTRL.plus(Modifiers::SHIFT), Key::Tab, Action::Cycle(-1)),
    (Modifiers::CTRL, Key::Tab, Action::Cycle(1)),
    (Modifiers::CTRL, Key::PageUp, Action::Cycle(-1)),
    (Modifiers::CTRL, Key::PageDown, Action::Cycle(1)),
    (COMMAND, Key::T, Action::NewTab),
    (COMMAND, Key::W, Action::Close(None)),
    (COMMAND, Key::L, Action::EditAddress),
    (Modifiers::ALT, Key::D, Action::EditAddress),
    (Modifiers::NONE, Key::F6, Action::EditAddress),
    (COMMAND, Key::R, Action::Reload),
    (Modifiers::NONE, Key::F5, Action::Reload),
    (Modifiers::ALT, Key::ArrowLeft, Action::Go(-1)),
    (Modifiers::ALT, Key::ArrowRight, Action::Go(1)),
    (COMMAND, Key::F, Action::Find),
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

/// The actions whose keys were pressed. The page never gets those keys.
pub fn from_keys(ctx: &egui::Context) -> Vec<Action> {
    let digits = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];
    let by_place = digits.into_iter().enumerate().map(|(place, key)| (COMMAND, key, Action::Nth(place)));
    ctx.input_mut(|input| {
        let buttons = [(egui::PointerButton::Extra1, -1), (egui::PointerButton::Extra2, 1)]
            .into_iter()
            .filter(|(button, _)| input.pointer.button_pressed(*button));
        let mut actions: Vec<_> = buttons.map(|(_, steps)| Action::Go(steps)).collect();
        for (modifiers, key, action) in SHORTCUTS.iter().cloned().chain(by_place) {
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

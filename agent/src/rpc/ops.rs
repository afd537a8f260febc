//! Every operation: its name in `assets/page/rpc.js`, what it runs on, its arguments and its result.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::types::{
    Actionability, Asset, Caret, DomPoint, DomRect, ElementIdentity, FieldInfo, FindInPageResult, FindResult, Focus,
    FoundElement, FrameViewport, Hit, LoginFields, LoginFill, Metrics, PageRows, PressVerdict, Query, Readiness,
    RowMode, ScrollPosition, Scrolled, SearchPage, Settled, SliderInfo, TextBlock, TypedLogin,
};
use super::{DocumentOp, DocumentPlace, DocumentSettings, ElementOp, Op, ProtocolCall};
use crate::storage::{ElementFingerprint, SearchEngine};

/// An operation marked with both kinds of target takes an element or does without.
macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        $name:literal on $($target:ident)|+: $op:ident $({ $($field:ident: $type:ty),+ })? -> $reply:ty;
    )+) => {
        $(
            operations!(@struct $(#[$doc])* $op $({ $($field: $type),+ })?);
            impl Op for $op {
                const NAME: &'static str = $name;
                type Reply = $reply;
            }
            $(impl $target for $op {})+
        )+

        #[cfg(test)]
        pub(super) fn declare_all(declarations: &mut super::typescript::Declarations) {
            $(declarations.add::<$op>(&[$(stringify!($target)),+]);)+
        }
    };
    (@struct $(#[$doc:meta])* $op:ident $({ $($field:ident: $type:ty),+ })?) => {
        $(#[$doc])*
        #[derive(Clone, JsonSchema, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $op { $($(pub $field: $type),+)? }
    };
}

/// What these answer could depend on a secret's characters, and they can be run twice. So they hand back evidence.
pub const GIVE_EVIDENCE: [&str; 8] =
    ["rows", "identify", "shownText", "find", "focused", "inspectField", "beginEvaluation", "fingerprint"];

operations! {
    // Reading.
    /// The lines of a snapshot, or of another outline.
    "rows" on DocumentOp | ElementOp: Rows { mode: RowMode, interactive: bool, geometry: bool, on_screen: bool } -> PageRows;
    "html" on DocumentOp | ElementOp: Html -> String;
    /// The HTML of what can be seen.
    "visibleHtml" on DocumentOp | ElementOp: VisibleHtml -> String;
    "identify" on ElementOp: Identify -> ElementIdentity;
    /// The handles of the frames that can be seen.
    "frames" on DocumentOp: Frames -> Vec<u32>;
    /// Every word in the document, hidden or not.
    "allText" on DocumentOp: AllText -> String;
    /// The text in the viewport, with where it is drawn.
    "shownText" on DocumentOp: ShownText -> Vec<TextBlock>;
    "searchResults" on DocumentOp: SearchResults { engines: Vec<SearchEngine> } -> SearchPage;
    "assets" on DocumentOp: Assets -> Vec<Asset>;
    "pageTools" on DocumentOp: PageTools -> Value;
    "pageMetrics" on DocumentOp: PageMetrics -> Metrics;
    /// Each element's box, or nothing if it is covered.
    "boxes" on ElementOp: Boxes { ids: Vec<u32> } -> Vec<Option<DomRect>>;

    // Locating.
    "find" on DocumentOp: Find { query: Query, take: usize } -> FindResult;
    /// Fails if the element is no longer what it was when it got its handle.
    "recall" on ElementOp: Recall -> FoundElement;
    "elementAt" on DocumentOp: ElementAt { point: DomPoint } -> FoundElement;
    "fingerprint" on ElementOp: Fingerprint -> ElementFingerprint;
    "findByFingerprint" on DocumentOp: FindByFingerprint { role: String, name: String }
        -> Vec<(u32, ElementFingerprint)>;
    "frameViewport" on ElementOp: LocateViewport -> FrameViewport;
    /// Takes closed shadow roots that the engine has found, by their WebDriver ids.
    "adoptShadowRoots" on DocumentOp: AdoptShadowRoots { roots: Vec<String> } -> ();

    // The pointer.
    /// Scrolls to the element, and finds a point at which the pointer reaches it.
    "hitTest" on ElementOp: HitTest { needs: Actionability, exactly: Option<DomPoint>, avoid: Option<DomPoint> } -> Hit;
    /// Whether the element stays in its place for two frames.
    "isStill" on ElementOp: IsStill -> bool;
    /// Converts a point inside this iframe to the document around it, and scrolls it into view.
    "pointInParent" on ElementOp: PointInParent { point: DomPoint } -> DomPoint;
    "isHovered" on ElementOp: IsHovered -> bool;
    "endPressGuard" on DocumentOp | ElementOp: EndPressGuard -> Option<PressVerdict>;
    "dragOutcome" on DocumentOp: DragOutcome -> String;
    "cancelDrag" on DocumentOp: CancelDrag -> ();

    // Fields and the keyboard.
    /// What has the focus, and what `key` would activate there.
    "focused" on DocumentOp: Focused { key: String } -> Focus;
    "hasFocus" on DocumentOp: HasFocus -> bool;
    "afterShortTimers" on DocumentOp: AfterShortTimers -> ();
    "focus" on ElementOp: FocusElement -> bool;
    /// Gives the field that has the focus once the page's handlers have run. The page may have swapped it.
    "focusField" on ElementOp: FocusField -> Option<FieldInfo>;
    "placeCaret" on ElementOp: PlaceCaret { caret: Caret } -> bool;
    /// Offers the text to an editor as a paste, and gives whether the editor took it.
    "offerPaste" on ElementOp: OfferPaste { text: String } -> bool;
    "inspectField" on ElementOp: InspectField -> FieldInfo;
    "inspectSlider" on ElementOp: InspectSlider -> SliderInfo;
    /// Sends the `change` event that leaving the field would.
    "commitField" on ElementOp: CommitField -> ();
    "setPicker" on ElementOp: SetPicker { value: String } -> String;
    "setOptions" on ElementOp: SetOptions { values: Vec<String> } -> String;
    "radioNamed" on ElementOp: RadioNamed { value: String } -> FieldInfo;
    /// Listens for files. Given a file input, it also opens that input's picker.
    "expectFiles" on DocumentOp | ElementOp: ExpectFiles -> ();
    /// Opens a picker, and drops its files on the element.
    "dropFiles" on ElementOp: DropFiles -> ();
    "receivedFiles" on DocumentOp: ReceivedFiles -> Option<Vec<String>>;

    // Scrolling.
    "scroll" on DocumentOp | ElementOp: ScrollBy { dx: f32, dy: f32, in_pages: bool } -> Scrolled;
    "scrollPosition" on DocumentOp: GetScrollPosition -> ScrollPosition;
    /// Scrolls the element into view, and gives its box.
    "reveal" on ElementOp: Reveal -> DomRect;
    /// Lets the pane that scrolls in the page's place grow to its content. Gives whether there is such a pane.
    "unfoldPane" on DocumentOp: UnfoldPane -> bool;
    "foldPane" on DocumentOp: FoldPane -> ();
    "scrollPageTo" on DocumentOp: ScrollPageTo { x: f32, y: f32, shows_fixed: bool } -> Metrics;

    // Waiting. A `timeout` is in milliseconds.
    /// Starts to follow what the next input causes, or with `resumes`, what the last one still causes.
    "startTracking" on DocumentOp: StartTracking { resumes: bool } -> ();
    "requestFrame" on DocumentOp: RequestFrame -> ();
    "settle" on DocumentOp: Settle { timeout: u64, needs_frame: bool, fetched: Option<String> } -> Settled;
    "ready" on DocumentOp: Ready { timeout: u64 } -> Readiness;
    "nextChange" on DocumentOp: NextChange { timeout: u64 } -> ();
    "isLoaded" on DocumentOp: IsLoaded -> bool;
    "goToFragment" on DocumentOp: GoToFragment { url: String } -> ();
    "stopLoading" on DocumentOp: StopLoading -> ();

    // Logins.
    "loginFields" on DocumentOp: FindLoginFields -> LoginFields;
    "fillLogin" on ElementOp: FillLogin { fills: Vec<LoginFill> } -> ();
    /// The label of a field that did not keep what was filled in.
    "lostLogin" on ElementOp: LostLogin -> Option<String>;
    "typedLogin" on DocumentOp: GetTypedLogin -> Option<TypedLogin>;
    /// Names the parts of the document's own text that are secrets.
    "learnSecrets" on DocumentOp: LearnSecrets { secrets: Vec<String> } -> ();

    // A caller's code.
    "beginEvaluation" on DocumentOp: BeginEvaluation -> ();
    /// Gives the error that the code raised as it was compiled.
    "endEvaluation" on DocumentOp: EndEvaluation -> Option<String>;
    "evaluate" on DocumentOp | ElementOp: Evaluate -> Value;
    "callPageTool" on DocumentOp: CallPageTool { name: String, input: Map<String, Value> } -> Value;
    "devtools" on DocumentOp: Devtools { call: ProtocolCall } -> Value;
    /// Answers with a message that carries `number`, in its turn among the document's events.
    "inspect" on DocumentOp: Inspect { number: u64, call: ProtocolCall } -> ();
    "configureInspector" on DocumentOp: ConfigureInspector { settings: DocumentSettings, place: Option<DocumentPlace> } -> ();
    "setOverrides" on DocumentOp: SetOverrides { offline: bool, touch: bool, css: String } -> ();

    // The window.
    "findInPage" on DocumentOp: FindInPage { text: String, step: i32 } -> FindInPageResult;
    "leaveFullscreen" on DocumentOp: LeaveFullscreen -> ();

    // These return a JavaScript value to the engine or to the script around the call, and no JSON.
    "element" on ElementOp: GetElement -> Value;
    /// The elements that may have a closed shadow root which the script has not seen.
    "possibleHosts" on DocumentOp: PossibleHosts -> Value;
    /// Whether the injected script of this name has yet to run in the document.
    "isFirstRun" on DocumentOp: IsFirstRun { name: String } -> bool;
}

//! Lets a higher layer follow a client's calls, as the recording of a skill does.

use serde_json::Value;

use super::spec::Spec;
use crate::base::ids::TabId;
use crate::page::ActionLog;
use crate::policy::Effect;
use crate::tabs::Browser;

pub(crate) trait CallObserver: std::any::Any + Send {
    fn call_succeeded(&mut self, call: FinishedCall);
}

pub(crate) struct FinishedCall<'c> {
    pub spec: &'static Spec,
    pub effect: Effect,
    pub arguments: Value,
    pub log: &'c ActionLog,
    pub browser: &'c Browser,
    /// The tab that the call was about as it began.
    pub began_in: Option<TabId>,
    /// The client's current tab now.
    pub current_tab: Option<TabId>,
}

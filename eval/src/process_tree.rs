//! Every process that a command has started, and their memory.

use std::collections::HashMap;
use std::process::Command;
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

const VARIABLE: &str = "HERMES_EVAL_PROCESS_TREE";
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// Known by a variable, since daemons leave the tree, and by descent, since Chromium overwrites its environment.
pub struct ProcessTree {
    mark: String,
}

impl ProcessTree {
    pub fn of(command: &mut Command) -> Self {
        let word = crate::variables::random_word();
        command.env(VARIABLE, &word);
        Self { mark: format!("{VARIABLE}={word}") }
    }

    /// The sum of the proportional set sizes, in which a shared page counts once.
    pub fn megabytes(&self) -> f64 {
        self.sum_of("Pss:")
    }

    /// The part of that which is code or other mapped files. The system can drop it and read it again.
    pub fn megabytes_of_files(&self) -> f64 {
        self.sum_of("Pss_File:")
    }

    fn sum_of(&self, field: &str) -> f64 {
        let kilobytes = |pid: &Pid| {
            let usage = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
            usage.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.parse::<f64>().ok()
        };
        self.members().iter().filter_map(kilobytes).sum::<f64>() / 1024.0
    }

    pub fn kill(&self) {
        let mut system = System::new();
        for pid in self.members_in(&mut system) {
            system.process(pid).map(sysinfo::Process::kill);
        }
    }

    fn members(&self) -> Vec<Pid> {
        self.members_in(&mut System::new())
    }

    fn members_in(&self, system: &mut System) -> Vec<Pid> {
        let what = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, what);
        let all: &HashMap<_, _> = system.processes();
        let is_member = |process: &&sysinfo::Process| {
            std::iter::successors(Some(*process), |process| all.get(&process.parent()?))
                .any(|ancestor| ancestor.environ().iter().any(|set| *set == *self.mark))
        };
        let alive = all.values().filter(|process| process.status() != ProcessStatus::Zombie);
        alive.filter(is_member).map(sysinfo::Process::pid).collect()
    }
}

impl Drop for ProcessTree {
    /// One that is still ending would slow the next run, and share its pages with it.
    fn drop(&mut self) {
        let started = Instant::now();
        while !self.members().is_empty() && started.elapsed() < EXIT_TIMEOUT {
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

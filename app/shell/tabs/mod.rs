//! All that is open in the window, and what is still being read.

pub mod bar;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::bar::Tab;
use super::comparison::Comparison;
use super::loading::Loading;
use super::session::Session;
use crate::drawing::rows::trace_name;
use crate::views::cube::CubeView;
use crate::views::runs::{OpenRun, OpenedProfile, Source};
use crate::views::tools::OpenTool;
use crate::workspace::{InSeries, Link, Role};

pub struct ProfileTab {
    opened: Arc<OpenedProfile>,
    pub tool: OpenTool,
    pub in_series: InSeries,
}

impl ProfileTab {
    pub fn path(&self) -> &Path {
        self.opened.profile.path()
    }

    fn as_run(&self) -> OpenRun<'static> {
        let source = Source::Profile(Arc::clone(&self.opened));
        OpenRun { in_series: self.in_series, ..OpenRun::alone(source) }
    }
}

pub struct ToolTab {
    pub tool: OpenTool,
    /// For a tool of one run. Without it, the first open run is taken.
    pub file: Option<PathBuf>,
}

#[derive(Default)]
pub struct Tabs {
    pub sessions: Vec<Session>,
    pub profiles: Vec<ProfileTab>,
    pub tools: Vec<ToolTab>,
    /// Set while the sessions are shown together.
    pub comparison: Option<Comparison>,
    /// The tab in sight, counting the sessions, the profiles and then the tools.
    pub current: usize,
    /// The first is being read, and the others wait.
    pub loading: Vec<Loading>,
}

impl Tabs {
    /// The session in sight, unless the tab is of another kind.
    pub fn session(&self) -> Option<&Session> {
        self.sessions.get(self.current)
    }

    pub fn session_mut(&mut self) -> Option<&mut Session> {
        self.sessions.get_mut(self.current)
    }

    /// The place in `profiles` of the tab in sight, if that is a profile.
    pub fn current_profile(&self) -> Option<usize> {
        self.current.checked_sub(self.sessions.len()).filter(|&place| place < self.profiles.len())
    }

    /// Of the traces and the profiles, in the order of their tabs.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sessions.iter().map(|it| &*it.path).chain(self.profiles.iter().map(|it| it.path()))
    }

    /// Files of the same name are told apart by their folders.
    pub fn list(&self) -> Vec<Tab> {
        let paths: Vec<&Path> = self.paths().collect();
        let names: Vec<String> = paths.iter().map(|path| trace_name(path)).collect();
        let tab = |(path, name): (&&Path, &String)| {
            let above = path.ancestors().skip(1).filter_map(Path::file_name).find(|folder| **folder != **name);
            let folder = above.filter(|_| names.iter().filter(|other| *other == name).count() > 1);
            let name = folder.map_or_else(|| name.clone(), |folder| format!("{}/{name}", folder.display()));
            Tab { name, about: path.display().to_string() }
        };
        let tools = self
            .tools
            .iter()
            .map(|tab| Tab { name: tab.tool.kind().title.to_owned(), about: "Works on the open runs".to_owned() });
        paths.iter().zip(&names).map(tab).chain(tools).collect()
    }

    pub fn is_busy(&self) -> bool {
        !self.loading.is_empty()
            || self.sessions.iter().any(Session::is_busy)
            || self.tool_in_sight().is_some_and(OpenTool::is_busy)
    }

    pub fn switch_to(&mut self, tab: usize) {
        self.current = tab;
    }

    /// Brings the profile to the front. One that was open already keeps what is chosen in it.
    pub fn add_profile(&mut self, opened: OpenedProfile) -> &mut ProfileTab {
        let open = self.profiles.iter().position(|open| open.path() == opened.profile.path());
        let (place, opened) = (open.unwrap_or(self.profiles.len()), Arc::new(opened));
        match self.profiles.get_mut(place) {
            Some(tab) => tab.opened = opened,
            None => self.profiles.push(ProfileTab {
                opened,
                tool: OpenTool::new(CubeView::default()),
                in_series: InSeries::default(),
            }),
        }
        self.switch_to(self.sessions.len() + place);
        &mut self.profiles[place]
    }

    pub fn close_current(&mut self) {
        if let Some(place) = self.current_profile() {
            self.profiles.remove(place);
        } else if let Some(place) = self.current_tool() {
            self.tools.remove(place);
        } else if self.current < self.sessions.len() {
            self.sessions.remove(self.current);
            if self.sessions.len() < 2 {
                self.stop_comparing();
            }
        }
        self.switch_to(self.current.saturating_sub(1));
    }

    /// Returns whether there are two traces to compare.
    pub fn start_comparing(&mut self) -> bool {
        if self.sessions.len() < 2 {
            return false;
        }
        if self.sessions.iter().all(|session| session.compared.role == Role::Neither) {
            (self.sessions[0].compared.role, self.sessions[1].compared.role) = (Role::Before, Role::After);
        }
        self.comparison = Some(Comparison::new(Link::default(), None));
        self.sessions.iter_mut().for_each(Session::enter_comparison);
        self.switch_to(self.current.min(self.sessions.len() - 1));
        true
    }

    pub fn stop_comparing(&mut self) {
        self.comparison = None;
        self.sessions.iter_mut().for_each(Session::leave_comparison);
    }
}

//! Makes a figure of a view on a thread, for a file or for the clipboard.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use egui::{ColorImage, Context};

use super::Window;
use super::session::Session;
use crate::command::{Command, FigureOrder};
use crate::drawing::page::{Format, Page};
use crate::figure::{Figure, Setting};
use crate::jobs::priority::look_again_in;
use crate::system::terminal;
use crate::workspace::{Paint, TimelineView, View, ViewId, ViewKind};

enum Made {
    File(PathBuf),
    Image(ColorImage),
}

pub struct Figures {
    /// Those of the last figure, which the next starts from.
    pub page: Page,
    pub format: Format,
    pub folder: Option<PathBuf>,
    making: Vec<JoinHandle<Result<Made>>>,
}

impl Default for Figures {
    fn default() -> Self {
        let page = Page { scale: 2, ..Page::of_size([1_000, 480]) };
        Self { page, format: Format::Png, folder: None, making: Vec::new() }
    }
}

impl Figures {
    pub fn is_busy(&self) -> bool {
        !self.making.is_empty()
    }
}

impl Session {
    /// With the colour scale that is in sight, which in a comparison is that of all runs.
    fn view_as_shown(&self, id: ViewId) -> Option<View> {
        let mut view = self.workspace.views.get(&id)?.clone();
        if let ViewKind::Timeline(TimelineView { paint: Paint::Gradient { scale, .. }, .. }) = &mut view.kind {
            let is_shared = self.compared.put_aside.is_some() && self.workspace.dock.in_sight().contains(&id);
            *scale = scale.or_else(|| self.panes.timelines.get(&id).filter(|_| is_shared)?.scale());
        }
        Some(view)
    }
}

impl Window {
    pub(super) fn make_figure(&mut self, FigureOrder { view: id, page, file }: FigureOrder) {
        let Some(session) = self.sessions.get(self.current) else { return };
        let Some(view) = session.view_as_shown(id) else { return };
        let mut setting = Setting::of_view(&session.workspace, id);
        (setting.trail, setting.trace_colours) = (session.trail().cloned(), self.settings.trace_colours);
        // These go on showing the time that an excursion started from.
        if matches!(view.kind, ViewKind::Analysis(_)) {
            let excursion = session.excursion.as_ref().filter(|it| it.shown == setting.viewport.time);
            excursion.iter().for_each(|excursion| setting.viewport.time = excursion.viewport.time);
        }
        self.figures.page = page;
        if let Some((path, format)) = &file {
            (self.figures.folder, self.figures.format) = (path.parent().map(PathBuf::from), *format);
        }
        let trace = session.worker.trace().clone();
        self.figures.making.push(thread::spawn(move || match file {
            Some((path, format)) => {
                let page = page.for_format(format);
                page.write(&Figure::new(&trace, setting, page).draw(&view)?, format, &path, &trace.inputs())
                    .map(|()| Made::File(path))
            }
            None => Figure::new(&trace, setting, page).draw(&view)?.to_image(page.size, page.scale).map(Made::Image),
        }));
    }

    pub(super) fn deliver_figures(&mut self, context: &Context) {
        for thread in self.figures.making.extract_if(.., |thread| thread.is_finished()) {
            match thread.join().unwrap_or_else(|_| Err(anyhow!("drawing the figure failed through a fault in Weft"))) {
                Ok(Made::File(path)) => self.notice.say(context, format!("Saved {}", path.display())),
                Ok(Made::Image(image)) => {
                    let [width, height] = image.size;
                    context.copy_image(image);
                    self.notice.say(context, format!("Copied a figure of {width} × {height} pixels"));
                }
                Err(error) => self.commands.push(Command::Report(format!("{error:#}"))),
            }
        }
        if self.figures.is_busy() {
            look_again_in(context, 30);
        }
    }

    /// A file that was asked for is written, also if the window closes first.
    pub(super) fn finish_figures(&mut self) {
        let failures = self.figures.making.drain(..).filter_map(|thread| thread.join().ok()?.err());
        failures.for_each(terminal::error);
    }
}

//! Asks which view becomes a figure, how large, and where it goes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use egui::{ComboBox, DragValue, Grid, Key, TextEdit, Ui};
use trace_core::fs;

use crate::command::{Command, FigureOrder};
use crate::drawing::page::{Format, Page, SIDE_PIXELS};
use crate::drawing::rows::trace_name;
use crate::shell::chooser;
use crate::shell::figures::Figures;
use crate::shell::tabs::Tabs;
use crate::shell::widgets::{file_stem, path_buttons, typed_path};
use crate::views::widgets::{choice, named};
use crate::workspace::ViewId;

const SIZES: [([u32; 2], &str, &str); 3] = [
    ([520, 340], "Column", "For one column of a paper"),
    ([1_000, 480], "Page", "For the width of a page"),
    ([1_280, 720], "Slide", "For a slide of 16 by 9"),
];

pub struct FigureDialog {
    view: ViewId,
    page: Page,
    format: Format,
    path: String,
    is_new: bool,
}

impl FigureDialog {
    pub fn new(view: ViewId, tabs: &Tabs, last: &Figures) -> Self {
        let folder = last.folder.clone().or_else(|| fs::current_dir().ok()).unwrap_or_default();
        let path = folder.join(stem(view, tabs)).with_extension(last.format.extension()).display().to_string();
        Self { view, page: last.page, format: last.format, path, is_new: true }
    }

    pub fn show(&mut self, ui: &mut Ui, tabs: &Tabs, commands: &mut Vec<Command>) {
        ui.heading("Export a figure");
        // An extension that is typed chooses the format, and the other way round.
        self.format = Format::of(&typed_path(&self.path)).unwrap_or(self.format);
        let (view, format) = (self.view, self.format);
        let entered =
            Grid::new("figure").num_columns(2).spacing([12.0, 8.0]).show(ui, |ui| self.fields(ui, tabs)).inner;
        let typed = typed_path(&self.path);
        if self.view != view && typed.file_stem().is_some_and(|it| *it == *stem(view, tabs)) {
            let renamed = typed.with_file_name(stem(self.view, tabs)).with_extension(format.extension());
            self.path = renamed.display().to_string();
        } else if self.format != format && Format::of(&typed).is_some() {
            self.path = typed.with_extension(self.format.extension()).display().to_string();
        }
        let (file, _) = self.file(typed_path(&self.path));
        let problem = self.page.check().err();
        match (&problem, fs::exists(&file)) {
            (Some(problem), _) => ui.colored_label(ui.visuals().error_fg_color, problem),
            (None, true) => ui.colored_label(ui.visuals().warn_fg_color, "There is such a file already."),
            (None, false) if self.view == ViewId::TOOL => ui.weak("It shows what is chosen in the view."),
            (None, false) => ui.weak("It shows the time, rows and highlight that are in sight."),
        };
        let order = |file| Command::MakeFigure(FigureOrder { view: self.view, page: self.page, file });
        let browse = || chooser::file_to_save(&file);
        let verb = if fs::exists(&file) { "Replace" } else { "Save" };
        let chosen = path_buttons(ui, verb, entered && !fs::exists(&file), &self.path, browse);
        let copies = ui.button("Copy to the clipboard").clicked();
        if problem.is_none() {
            commands.extend(chosen.map(|path| order(Some(self.file(path)))).or_else(|| copies.then(|| order(None))));
        }
    }

    /// Returns whether Enter was pressed in the path.
    fn fields(&mut self, ui: &mut Ui, tabs: &Tabs) -> bool {
        let views = titles(tabs);
        ui.label("View");
        let menu = ComboBox::from_id_salt("view").width(300.0).truncate();
        let menu = menu.selected_text(views.get(&self.view).copied().unwrap_or_default());
        let offer =
            |ui: &mut Ui| views.iter().for_each(|(&id, &title)| _ = ui.selectable_value(&mut self.view, id, title));
        named(menu.show_ui(ui, offer).response, "View of the figure");
        ui.end_row();

        ui.label("Size");
        ui.horizontal(|ui| {
            named(ui.add(DragValue::new(&mut self.page.size[0]).range(SIDE_PIXELS)), "Width");
            ui.label("×");
            named(ui.add(DragValue::new(&mut self.page.size[1]).range(SIDE_PIXELS)), "Height");
            choice(ui, &mut self.page.size, &SIZES);
        });
        ui.end_row();

        ui.label("Format");
        ui.horizontal(|ui| {
            let formats = [(Format::Png, "PNG", "Pixels"), (Format::Svg, "SVG", "Shapes and text, sharp at any size")];
            choice(ui, &mut self.format, &formats);
            ui.checkbox(&mut self.page.is_dark, "Dark background");
        });
        ui.end_row();

        ui.label("Sharpness");
        ui.horizontal(|ui| {
            let about = "More pixels for a PNG or the clipboard, with text that looks as large";
            choice(ui, &mut self.page.scale, &[(1, "1×", about), (2, "2×", about), (3, "3×", about)]);
            let [width, height] = self.page.pixels();
            ui.weak(format!("{width} × {height} pixels{}", if self.format == Format::Svg { " if copied" } else { "" }));
        });
        ui.end_row();

        let label = ui.label("Path");
        let path = ui.add(TextEdit::singleline(&mut self.path).desired_width(f32::INFINITY)).labelled_by(label.id);
        if std::mem::take(&mut self.is_new) {
            path.request_focus();
        }
        ui.end_row();
        path.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn file(&self, path: PathBuf) -> (PathBuf, Format) {
        match Format::of(&path) {
            Some(format) => (path, format),
            None => (Path::with_added_extension(&path, self.format.extension()), self.format),
        }
    }
}

/// The titles of the views of the tab in sight.
fn titles(tabs: &Tabs) -> BTreeMap<ViewId, &str> {
    let views = tabs.session().into_iter().flat_map(|session| &session.workspace.views);
    let tool = tabs.tool_in_sight().map(|tool| (ViewId::TOOL, tool.kind().title));
    views.map(|(&id, view)| (id, view.title.as_str())).chain(tool).collect()
}

fn stem(view: ViewId, tabs: &Tabs) -> String {
    let title = titles(tabs).get(&view).copied().unwrap_or_default();
    match tabs.paths().nth(tabs.current).map(trace_name) {
        Some(run) => file_stem(&format!("{} {title}", run.split('.').next().unwrap_or_default())),
        None => file_stem(title),
    }
}

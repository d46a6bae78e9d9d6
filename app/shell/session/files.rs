//! Reads views from files, and writes views, tables and parts of the trace to them.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use trace_core::cfg::Config;
use trace_core::fs;
use trace_core::output::{Content, Output};
use trace_core::remote::Address;

use super::Session;
use crate::command::Export;
use crate::shell::widgets::file_stem;
use crate::views::paraver::views_of_config;

impl Session {
    /// Opens the views of a `.cfg`, and returns its warnings.
    pub fn load_cfg(&mut self, path: &Path) -> Result<Vec<String>> {
        let config = Config::load(path, &self.outline)?;
        views_of_config(&config).into_iter().for_each(|view| self.add_view(view));
        Ok(config.warnings)
    }

    /// A name in the current folder, made from the view's title or the trace's name.
    pub fn suggested_path(&self, export: Export) -> String {
        let stem = match export {
            Export::View(id) | Export::Table(id) => {
                self.workspace.views.get(&id).map(|view| view.title.clone()).unwrap_or_default()
            }
            _ => format!("{}_part", self.name().split('.').next().unwrap_or_default()),
        };
        let name = format!("{}.{}", file_stem(&stem), export.extension());
        // A remote trace's part is written on its host, so the suggested path is beside the trace.
        if export == Export::VisiblePart
            && let Some(address) = Address::parse(&self.path)
        {
            let beside = self.path.with_file_name(&name);
            return Address::parse(&beside)
                .map_or(format!("{}:{name}", address.host()), |_| beside.display().to_string());
        }
        fs::current_dir().unwrap_or_default().join(name).display().to_string()
    }

    pub fn export(&mut self, export: Export, path: &Path) -> Result<()> {
        match export {
            Export::View(id) => {
                let view = self.workspace.views.get(&id).context("the view is closed")?;
                Ok(view
                    .options
                    .to_config(&view.title)
                    .map_err(|why| anyhow!("{}: {why}", path.display()))?
                    .save(path)?)
            }
            Export::Table(id) => {
                let csv = self
                    .panes
                    .get(id)
                    .and_then(|pane| pane.to_csv(&self.outline))
                    .context("only a histogram can be exported")?;
                Ok(Output::write(path, Content::Other, &self.worker.trace().inputs(), csv?)?)
            }
            Export::VisiblePart => {
                self.save_visible_part(path.to_owned());
                Ok(())
            }
            Export::Workspace | Export::Report | Export::ExtraP | Export::Filter => {
                Err(anyhow!("a trace has no such file"))
            }
        }
    }
}

//! Writes views as a `.cfg`. An expression is cut into as many of Paraver's windows as it needs.

use super::filter::{switches, tests};
use super::syntax::{level_name, unit_name};
use super::window::puts_finer_first;
use super::{Config, HistogramConfig, Style, TimelineConfig};
use crate::model::Level;
use crate::summary::signal::{
    Call, Comparison, ComposeFunction, DerivedFunction, Filter, Function, Operand, Records, Signal, ThreadFunction,
    TimeUnit,
};
use crate::summary::table::{Binning, Summary};

/// The error says what Paraver cannot express.
pub fn to_text(config: &Config) -> Result<String, String> {
    let mut writer = Writer::default();
    for timeline in &config.timelines {
        writer.timeline(timeline)?;
    }
    let tables: Vec<String> =
        config.histograms.iter().map(|histogram| writer.histogram(histogram)).collect::<Result<_, _>>()?;
    let description: String = config.description.lines().map(|line| format!(" {}\n", one_line(line))).collect();
    Ok(format!(
        "#ParaverCFG\nConfigFile.Version: 3.4\nConfigFile.NumWindows: {}\nConfigFile.BeginDescription\n{description}ConfigFile.EndDescription\n\n{}{}",
        writer.windows.len(),
        writer.windows.concat(),
        tables.concat()
    ))
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A window that can still take functions.
struct Chain {
    /// The keys of its thread function or derivation.
    source: String,
    filter: Option<Filter>,
    /// Set once a function depends on it.
    unit: Option<TimeUnit>,
    level: Level,
    /// Each function's place, name and parameters.
    functions: Vec<Placed>,
    composes: Vec<Placed>,
    /// How many composes follow the function of its last level.
    composes_on_top: usize,
}

struct Placed {
    place: String,
    name: &'static str,
    parameters: Vec<Vec<f64>>,
}

fn placed<F: Function>(place: impl Into<String>, call: &Call<F>) -> Placed {
    Placed { place: place.into(), name: call.function.info().name, parameters: call.parameters.clone() }
}

#[derive(Default)]
struct Writer {
    windows: Vec<String>,
}

impl Writer {
    /// Returns the window's number.
    fn timeline(&mut self, timeline: &TimelineConfig) -> Result<usize, String> {
        let chain = self.chain(&timeline.signal)?;
        let chain = self.with_unit(chain, timeline.unit);
        let mut looks = format!(
            "window_open {}\nwindow_comm_lines_enabled {}\nwindow_flags_enabled {}\nwindow_noncolor_mode {}\nwindow_compute_y_max {}\n",
            timeline.is_open,
            timeline.shows_messages,
            timeline.shows_events,
            timeline.style != Style::Line,
            timeline.scale.is_none()
        );
        if timeline.style == Style::Gradient {
            looks += "window_color_mode window_in_null_gradient_mode\n";
        }
        if timeline.logarithmic {
            looks += "window_gradient_function gradient_function_log\n";
        }
        if let Some(scale) = timeline.scale {
            looks += &format!("window_minimum_y {}\nwindow_maximum_y {}\n", scale.least, scale.most);
        }
        Ok(self.close(&chain, &timeline.name, &looks))
    }

    fn chain(&mut self, signal: &Signal) -> Result<Chain, String> {
        Ok(match signal {
            Signal::Thread { call, .. } if !call.function.is_paravers() => {
                return Err(format!("Paraver lacks the function \"{}\"", call.function.info().name));
            }
            // The two differ only where states overlap or run backwards.
            Signal::Thread { call, filter, unit } if call.function == ThreadFunction::UsefulDuration => {
                let call = ThreadFunction::StateDuration.into();
                self.chain(&Signal::Thread { call, filter: filter.clone(), unit: *unit })?
            }
            Signal::Thread { call, filter, unit } => {
                let unit = Some(*unit).filter(|_| {
                    call.function != ThreadFunction::LastEventValue && call.function.records() != Records::Places
                });
                Chain {
                    filter: Some((**filter).clone()),
                    unit,
                    functions: vec![placed("thread", call)],
                    ..Chain::new("window_type single\n".to_owned(), Level::Thread)
                }
            }
            Signal::Compose { call, unit, input } => {
                use ComposeFunction::*;
                let mut chain = self.chain(input)?;
                if chain.composes_on_top == 3 {
                    chain = self.restart(&chain);
                }
                if matches!(call.function, BurstTime | DivideByBurstTime | BeginTime | EndTime) {
                    chain = self.with_unit(chain, *unit);
                }
                let places = [
                    format!("compose_{}", level_name(chain.level)),
                    "topcompose2".to_owned(),
                    "topcompose1".to_owned(),
                ];
                chain.composes.push(placed(&places[chain.composes_on_top], call));
                chain.composes_on_top += 1;
                chain
            }
            Signal::Combine { call, level, input } => {
                let mut chain = self.chain(input)?;
                // A filter numbers its partners at the level of its window.
                let ends_here = |filter: &Filter| {
                    filter.partner_level == chain.level
                        && !(filter.senders.values.is_empty() && filter.receivers.values.is_empty())
                };
                if chain.composes_on_top > 1 || chain.filter.as_ref().is_some_and(ends_here) {
                    chain = self.restart(&chain);
                }
                if *level == Level::Cpu && chain.filter.is_none() {
                    return Err("Paraver cannot show a derived view by CPU".to_owned());
                }
                chain.functions.push(placed(level_name(*level), call));
                Chain { level: *level, composes_on_top: 0, ..chain }
            }
            Signal::Derived { function, operands } => self.derive(*function, operands, signal.level())?,
        })
    }

    fn derive(
        &mut self,
        function: DerivedFunction,
        [first, second]: &[Operand; 2],
        level: Level,
    ) -> Result<Chain, String> {
        use DerivedFunction::*;
        let (first, second) = match function {
            _ if first.signal.level() >= second.signal.level() || !puts_finer_first(function) => (first, second),
            Add | Multiply | Maximum | Minimum | Different => (second, first),
            _ => {
                return Err(format!(
                    "Paraver cannot work out \"{}\" when the first view has the coarser rows",
                    function.info().name
                ));
            }
        };
        let mut ids = [0; 2];
        for (id, operand) in ids.iter_mut().zip([first, second]) {
            let chain = self.chain(&operand.signal)?;
            *id = self.close_part(&chain);
        }
        let keys = format!(
            "window_factors {} {}\nwindow_shifts {} {}\n",
            first.factor, second.factor, first.shift, second.shift
        );
        Ok(Chain::new(derivation(function, ids) + &keys, level))
    }

    fn with_unit(&mut self, chain: Chain, unit: TimeUnit) -> Chain {
        let chain = if chain.unit.is_some_and(|own| own != unit) { self.restart(&chain) } else { chain };
        Chain { unit: Some(unit), ..chain }
    }

    /// A fresh window with the same values: the greater of two copies.
    fn restart(&mut self, chain: &Chain) -> Chain {
        Chain::new(derivation(DerivedFunction::Maximum, [self.close_part(chain), self.close_part(chain)]), chain.level)
    }

    fn close_part(&mut self, chain: &Chain) -> usize {
        self.close(chain, &format!("Part {}", self.windows.len() + 1), "window_open false\n")
    }

    fn close(&mut self, chain: &Chain, name: &str, looks: &str) -> usize {
        let (id, name) = (self.windows.len() + 1, one_line(name));
        let mut text =
            format!("< NEW DISPLAYING WINDOW {name} >\nwindow_name {name}\n{}window_id {id}\n", chain.source);
        text += "window_position_x 100\nwindow_position_y 100\nwindow_width 600\nwindow_height 200\n";
        text += &format!(
            "window_units {}\nwindow_level {}\n{looks}",
            unit_name(chain.unit.unwrap_or_default()),
            level_name(chain.level)
        );
        text += "window_begin_time_relative 0\nwindow_end_time_relative 1\n";
        let mut selected: Vec<(&str, &str)> = chain.functions.iter().map(|it| (it.place.as_str(), it.name)).collect();
        let mut filter = chain.filter.clone().unwrap_or_default();
        if chain.filter.is_some() {
            text.extend(switches(&mut filter).map(|(key, when_on, on)| format!("{key} {}\n", *on == when_on)));
            for (place, test) in tests(&mut filter) {
                selected.push((place, test.comparison.name()));
                if !test.values.is_empty() && test.comparison != Comparison::All {
                    text += &format!("window_filter_module {place} {}\n", counted(&test.values));
                }
            }
        }
        text += &pairs("window_selected_functions", &selected);
        text += &pairs(
            "window_compose_functions",
            &chain.composes.iter().map(|it| (it.place.as_str(), it.name)).collect::<Vec<_>>(),
        );
        for Placed { place, name, parameters } in
            chain.functions.iter().chain(&chain.composes).filter(|it| !it.parameters.is_empty())
        {
            let lists: Vec<String> = parameters.iter().map(|list| counted(list)).collect();
            text +=
                &format!("window_semantic_module {place} {name} {{ {}, {{ {} }} }}\n", lists.len(), lists.join(", "));
        }
        self.windows.push(text + "\n");
        id
    }

    fn histogram(&mut self, histogram: &HistogramConfig) -> Result<String, String> {
        let spec = &histogram.query.spec;
        let mut window = |role: &str, signal: &Signal, unit: TimeUnit, binning: Binning| {
            let style =
                if matches!(binning, Binning::Fitted { as_names: false, .. }) { Style::Gradient } else { Style::Names };
            self.timeline(&TimelineConfig {
                unit,
                style,
                is_open: false,
                ..TimelineConfig::new(format!("{role} of {}", histogram.name), signal.clone())
            })
        };
        let control = window("Columns", &spec.control, spec.unit, spec.columns)?;
        let is_own_data = spec.data == spec.control && spec.unit == spec.integral_unit;
        let data =
            if is_own_data { control } else { window("Data", &spec.data, spec.integral_unit, Binning::AMOUNTS)? };
        let mut keys: Vec<(&str, String)> = vec![
            ("Name", one_line(&histogram.name)),
            ("ControlWindow", control.to_string()),
            ("DataWindow", data.to_string()),
        ];
        let (switch, arrangement) = (|on: bool| if on { "True" } else { "False" }.to_owned(), histogram.arrangement);
        let criterion =
            arrangement.sort_by.map_or("Average", |it| if it == Summary::Deviation { "Stdev" } else { it.name() });
        keys.extend(
            [
                ("X", "100"),
                ("Y", "100"),
                ("Width", "600"),
                ("Height", "300"),
                ("CalculateAll", "True"),
                ("AnalysisLimits", "Alltrace"),
            ]
            .map(|(key, value)| (key, value.to_owned())),
        );
        keys.extend([
            ("Statistic", spec.statistic.name().to_owned()),
            ("HideCols", switch(arrangement.hide_empty)),
            ("HorizVert", if arrangement.transposed { "Vertical" } else { "Horizontal" }.to_owned()),
            ("Zoom", if histogram.is_dense { "Enabled" } else { "Disabled" }.to_owned()),
            ("SortCols", switch(arrangement.sort_by.is_some())),
            ("SortCriteria", criterion.to_owned()),
            ("SortReverse", switch(arrangement.reversed)),
            ("ShortHeaderLabels", switch(histogram.has_short_labels)),
            ("ComputeYScale", switch(matches!(spec.columns, Binning::Fitted { .. }))),
        ]);
        match spec.columns {
            Binning::Fixed { least, most, width } => keys.extend(
                [("Minimum", least), ("Maximum", most), ("Delta", width)].map(|(key, it)| (key, it.to_string())),
            ),
            Binning::Counted { least, most, count } => keys.extend(
                [("Minimum", least), ("Maximum", most), ("NumColumns", count.into())]
                    .map(|(key, it)| (key, it.to_string())),
            ),
            Binning::Fitted { with_zero, width, .. } => {
                keys.extend([
                    ("ComputeYScaleZero", switch(with_zero)),
                    ("UseFixedDelta", switch(width.is_some())),
                    ("Delta", width.unwrap_or(1.0).to_string()),
                ]);
            }
        }
        let mut fits_planes = String::new();
        if let Some((signal, binning)) = &spec.planes {
            keys.push(("3D_ControlWindow", window("Planes", signal, signal.source().2, *binning)?.to_string()));
            keys.extend(histogram.plane_value.map(|value| ("3D_FixedValue", value.to_string())));
            if let Binning::Fixed { least, most, width } = *binning {
                keys.extend(
                    [("3D_Minimum", least), ("3D_Maximum", most), ("3D_Delta", width)]
                        .map(|(key, it)| (key, it.to_string())),
                );
            }
            fits_planes = format!("Analyzer3D.ComputeYScale: {}\n", switch(!matches!(binning, Binning::Fixed { .. })));
        }
        let lines: String = keys.iter().map(|(key, value)| format!("Analyzer2D.{key}: {value}\n")).collect();
        Ok(format!("< NEW ANALYZER2D >\n{lines}{fits_planes}\n"))
    }
}

impl Chain {
    fn new(source: String, level: Level) -> Self {
        Self {
            source,
            filter: None,
            unit: None,
            level,
            functions: Vec::new(),
            composes: Vec::new(),
            composes_on_top: 0,
        }
    }
}

fn derivation(function: DerivedFunction, [first, second]: [usize; 2]) -> String {
    format!("window_type composed\nwindow_operation {}\nwindow_identifiers {first} {second}\n", function.info().name)
}

fn counted(values: &[f64]) -> String {
    values.iter().fold(values.len().to_string(), |text, value| format!("{text} {value}"))
}

fn pairs(key: &str, pairs: &[(&str, &str)]) -> String {
    let entries: Vec<String> = pairs.iter().map(|(place, name)| format!("{{{place}, {name}}}")).collect();
    if entries.is_empty() {
        String::new()
    } else {
        format!("{key} {{ {}, {{ {} }} }}\n", entries.len(), entries.join(", "))
    }
}

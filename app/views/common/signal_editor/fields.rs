//! The inputs that the editor's parts share.

use egui::{ComboBox, TextEdit, Ui};
use trace_core::signal::{Call, Function};

use crate::views::common::widgets::named;

/// A menu of `options`, each a value with its name and tooltip.
pub fn menu<T: PartialEq + Copy>(
    ui: &mut Ui,
    name: &str,
    chosen: &mut T,
    options: impl IntoIterator<Item = (T, String, &'static str)>,
) {
    let options: Vec<_> = options.into_iter().collect();
    let current = options.iter().find(|(value, ..)| value == chosen);
    let (text, about) = current.map_or((String::new(), ""), |(_, text, about)| (text.clone(), *about));
    let combo = ComboBox::from_id_salt(name).selected_text(text).width(40.0).height(420.0).show_ui(ui, |ui| {
        for (value, text, about) in &options {
            let entry = ui.selectable_value(chosen, *value, text);
            (!about.is_empty()).then(|| entry.on_hover_text(*about));
        }
    });
    let response = named(combo.response, name);
    (!about.is_empty()).then(|| response.on_hover_text(about));
}

pub fn function_menu<F: Function>(ui: &mut Ui, name: &str, chosen: &mut F, fits: impl Fn(F) -> bool) {
    menu(
        ui,
        name,
        chosen,
        F::ALL.iter().filter(|&&it| fits(it)).map(|&it| (it, it.info().name.to_owned(), it.info().about)),
    );
}

pub fn call<F: Function>(ui: &mut Ui, name: &str, call: &mut Call<F>, fits: impl Fn(F) -> bool) {
    let mut function = call.function;
    function_menu(ui, name, &mut function, fits);
    if function != call.function {
        *call = function.into();
    }
    for (parameter, values) in function.info().parameters.iter().zip(&mut call.parameters) {
        ui.weak(parameter.name);
        numbers(ui, parameter.name, values, 64.0);
    }
}

/// Numbers with spaces or commas between them. What is being typed is kept as it is, and counts once it makes sense.
pub fn numbers(ui: &mut Ui, name: &str, values: &mut Vec<f64>, width: f32) {
    let id = ui.scope_id().with(name);
    let typed = ui.data(|data| data.get_temp::<String>(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text = typed.unwrap_or_else(|| values.iter().map(f64::to_string).collect::<Vec<_>>().join(" "));
    let parse = |text: &str| -> Option<Vec<f64>> {
        text.split([' ', ','])
            .filter(|word| !word.is_empty())
            .map(|word| word.parse().ok().filter(|it: &f64| it.is_finite()))
            .collect()
    };
    let colour = parse(&text).is_none().then(|| ui.visuals().error_fg_color);
    if named(ui.add(TextEdit::singleline(&mut text).id(id).desired_width(width).text_color_opt(colour)), name).changed()
    {
        parse(&text).into_iter().for_each(|parsed| *values = parsed);
    }
    ui.data_mut(|data| data.insert_temp(id, text));
}

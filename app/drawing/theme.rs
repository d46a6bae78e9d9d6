//! The colours of everything but the data, in light and dark.

use egui::{Color32, Context, CornerRadius, Theme, Visuals};
use trace_core::query::Rgb;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colours {
    pub dark: bool,
    /// Behind the data.
    pub canvas: Color32,
    pub panel: Color32,
    pub text: Color32,
    pub weak_text: Color32,
    pub line: Color32,
    pub accent: Color32,
    pub mark: Color32,
}

impl Colours {
    pub const LIGHT: Self = Self {
        dark: false,
        canvas: Color32::WHITE,
        panel: Color32::from_rgb(244, 245, 247),
        text: Color32::from_rgb(20, 23, 28),
        weak_text: Color32::from_rgb(84, 91, 102),
        line: Color32::from_rgb(208, 212, 219),
        accent: Color32::from_rgb(0, 102, 204),
        mark: Color32::from_rgb(150, 40, 170),
    };

    pub const DARK: Self = Self {
        dark: true,
        canvas: Color32::from_rgb(20, 22, 27),
        panel: Color32::from_rgb(31, 34, 41),
        text: Color32::from_rgb(232, 235, 240),
        weak_text: Color32::from_rgb(164, 171, 184),
        line: Color32::from_rgb(62, 67, 78),
        accent: Color32::from_rgb(102, 178, 255),
        mark: Color32::from_rgb(226, 150, 255),
    };

    pub fn of(visuals: &Visuals) -> Self {
        if visuals.dark_mode { Self::DARK } else { Self::LIGHT }
    }
}

pub fn install(context: &Context) {
    for (theme, colours) in [(Theme::Light, Colours::LIGHT), (Theme::Dark, Colours::DARK)] {
        context.style_mut_of(theme, |style| {
            let visuals = &mut style.visuals;
            visuals.panel_fill = colours.panel;
            visuals.window_fill = colours.panel;
            visuals.extreme_bg_color = colours.canvas;
            visuals.weak_text_color = Some(colours.weak_text);
            if !colours.dark {
                // The usual orange is too pale to read on a projector.
                visuals.warn_fg_color = Color32::from_rgb(163, 66, 0);
                visuals.error_fg_color = Color32::from_rgb(190, 20, 20);
            }
            visuals.hyperlink_color = colours.accent;
            visuals.window_corner_radius = CornerRadius::same(8);
            visuals.widgets.noninteractive.fg_stroke.color = colours.text;
            visuals.widgets.noninteractive.bg_stroke.color = colours.line;
            visuals.widgets.inactive.fg_stroke.color = colours.text;
            // Selectable text would take the drags and the Ctrl+C that belong to the timelines.
            style.interaction.selectable_labels = false;
            // A tab bar that is scrolled to its last tab would bounce back off it.
            style.spacing.scroll.kinetic.rubber_band = false;
            style.interaction.tooltip_delay = 0.3;
        });
    }
}

pub fn colour([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn rgb(colour: Color32) -> Rgb {
    [colour.r(), colour.g(), colour.b()]
}

/// Black or white, whichever reads better on `background`.
pub fn text_on(background: Color32) -> Color32 {
    if background.intensity() > 0.53 { Color32::BLACK } else { Color32::WHITE }
}

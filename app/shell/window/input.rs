//! Keys and dropped files, as commands.

use egui::{Context, Event, Key, Modifiers, Popup};
use trace_core::model::units;

use crate::command::{ACTIONS, Action, Command};
use crate::system::inputs::worth_opening;

const WHILE_TYPING: [Action; 4] = [Action::SaveWorkspace, Action::LargerText, Action::SmallerText, Action::NormalText];

pub fn read_keys(context: &Context, commands: &mut Vec<Command>) {
    context.input_mut(|input| {
        // On many keyboards + takes Shift, and browsers let = stand for it.
        commands.extend(input.consume_key(Modifiers::COMMAND, Key::Equals).then_some(Action::LargerText.into()));
        let is_pressed = |action: &Action| action.info().key.is_some_and(|key| input.consume_shortcut(&key));
        commands.extend(WHILE_TYPING.into_iter().filter(is_pressed).map(Command::from));
    });
    if context.text_edit_focused() || Popup::is_any_open(context) {
        return;
    }
    context.input_mut(|input| {
        // The platform turns Ctrl+C and Ctrl+V into these two events, and sends no key.
        for event in &input.events {
            match event {
                Event::Copy => commands.push(Action::CopyTime.into()),
                Event::Paste(text) => {
                    commands.push(units::parse_range(text).map_or(Action::PasteTime.into(), Command::ShowRange))
                }
                _ => {}
            }
        }
        if input.consume_key(Modifiers::COMMAND, Key::K) {
            commands.push(Action::Search.into());
        }
        for info in ACTIONS {
            let presses = info.key.map_or(0, |key| input.count_and_consume_key(key.modifiers, key.logical_key));
            commands.extend((0..presses).map(|_| Command::from(info.action)));
        }
    });
}

pub fn read_drops(context: &Context, commands: &mut Vec<Command>) {
    let dropped = context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    commands.extend(worth_opening(dropped).into_iter().map(Command::Open));
}

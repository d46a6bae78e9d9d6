//! Brings out the selection, and the processes of a picked matrix cell.

use egui::{Rangef, Rect};
use trace_core::model::Level;
use trace_core::signal::Signal;

use super::layout::Layout;
use crate::drawing::Drawing;
use crate::views::common::scene::Scene;
use crate::workspace::Pick;

/// Frames the selected step, the other members' calls if it is a collective, and draws its messages.
pub fn draw_selection(drawing: &mut Drawing, layout: &Layout, signal: &Signal, scene: &Scene) {
    let Some(selected) = scene.selected.as_ref().filter(|it| it.query.signal.level() == signal.level()) else { return };
    if layout.rows.is_stack && selected.query.signal != *signal {
        return;
    }
    let details = &selected.answer;
    let row = if layout.rows.is_stack { selected.query.row } else { details.row };
    let own_depth = layout.rows.lane_of_depth(selected.query.row).filter(|_| selected.query.signal == *signal);
    let area = |rect: Rect| {
        own_depth.map_or(rect, |lane| Rect::from_x_y_ranges(rect.x_range(), layout.lanes.span_of(lane..lane + 1)))
    };
    if let Some(rect) =
        layout.area(row, details.slice.filter(|_| own_depth.is_some()).unwrap_or(details.range)).map(area)
    {
        drawing.frame(rect, 4.0, layout.colours.canvas);
        drawing.frame(rect, 2.0, layout.colours.text);
    }
    if layout.rows.is_stack {
        return;
    }
    let members = details.call.as_ref().and_then(|call| call.collective.as_ref()).map_or(&[][..], |it| &it.members);
    // More members than lines of pixels would only be drawn over one another.
    let stride = (members.len() * layout.lanes.visible.len()
        / layout.rows.lanes.len()
        / layout.lanes.y.span().max(1.0) as usize)
        .max(1);
    for rect in members.iter().step_by(stride).filter_map(|member| layout.area(member.thread, member.range)) {
        drawing.fill(rect, layout.colours.text.gamma_multiply(0.15));
        drawing.frame(rect, 1.0, layout.colours.text);
    }
    for link in scene.links {
        if let Some((own, other)) = layout.rows.lane_of(details.row).zip(layout.rows.lane_of(link.other.thread)) {
            let [own, other] = [(link.time, own), (link.other.range.start, other)];
            layout.draw_arrow(
                drawing,
                if link.is_cause { [other, own] } else { [own, other] },
                1.5,
                layout.colours.text,
            );
        }
    }
    for message in &details.messages {
        if let Some((from, to)) = layout.rows.lane_of(message.sender).zip(layout.rows.lane_of(message.receiver)) {
            layout.draw_arrow(
                drawing,
                [(message.logical_send, from), (message.arrival(), to)],
                2.0,
                layout.colours.text,
            );
        }
    }
}

/// Veils the lanes that have no part in the picked traffic.
pub fn dim_bystanders(drawing: &mut Drawing, layout: &Layout, pick: Option<&Pick>) {
    let Some(Pick::Traffic { senders, receivers, .. }) = pick else { return };
    let hierarchy = &layout.outline.hierarchy;
    let threads = [senders, receivers].map(|tasks| {
        hierarchy.children(Level::Task, tasks.start).start..hierarchy.children(Level::Task, tasks.end - 1).end
    });
    let takes_part = |lane: &usize| {
        layout.rows.lanes.rows(*lane..lane + 1).iter().any(|row| threads.iter().any(|it| it.contains(row)))
    };
    let mut from = layout.lanes.visible.start;
    for lane in layout.lanes.visible.clone().filter(takes_part).chain([layout.lanes.visible.end]) {
        if lane > from {
            let y: Rangef = layout.lanes.span_of(from..lane);
            drawing.fill(Rect::from_x_y_ranges(layout.time.x, y), layout.colours.canvas.gamma_multiply(0.8));
        }
        from = lane + 1;
    }
}

//! The sphere widget: a field, marks and labels in any projection, with picking and zoom.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{
    Color32, EventFilter, Id, Key, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};

use super::axis::{number, short};
use super::legend::{Legend, Mark};
use super::projection::Lens;
use super::{ColourMap, Field, Pen, Reaction, globe_head, graticule, heat_map};
use crate::Direction;
use crate::gui::theme::Ink;
use crate::scene::{Projection, SphereView};
use crate::sphere::wrap_deg;

#[derive(Clone, Default)]
pub struct SphereMap {
    pub field: Option<Arc<Field>>,
    /// Drawn in order.
    pub marks: Vec<Marks>,
    /// The region below this elevation is hatched as extrapolated.
    pub completed_below_deg: Option<f64>,
    /// Whether the arrow keys reach it even without the focus.
    pub is_main: bool,
}

/// Points or paths of one kind.
#[derive(Clone)]
pub struct Marks {
    /// In the legend, unless it is empty.
    pub name: String,
    pub mark: Mark,
    pub ink: Ink,
    pub paths: Arc<[Vec<Direction>]>,
}

impl Marks {
    pub fn points(name: &str, mark: Mark, ink: Ink, points: impl IntoIterator<Item = Direction>) -> Self {
        Self::paths(name, mark, ink, vec![points.into_iter().collect()])
    }

    pub fn paths(name: &str, mark: Mark, ink: Ink, paths: Vec<Vec<Direction>>) -> Self {
        Self { name: name.to_owned(), mark, ink, paths: paths.into() }
    }

    pub fn target(direction: Direction) -> Self {
        Self::points("Target", Mark::Target, Ink::Target, [direction])
    }

    /// Paths along great circles.
    pub fn arcs(
        name: &str,
        mark: Mark,
        ink: Ink,
        ends: impl IntoIterator<Item = (Direction, Direction)>,
    ) -> Self {
        let arc = |(from, to): (Direction, Direction)| {
            let steps = (from.angle_to_deg(to) / 4.0).ceil().max(1.0);
            let between = |share: f64| {
                [0, 1, 2].map(|axis| (1.0 - share) * from.vector()[axis] + share * to.vector()[axis])
            };
            (0..=steps as u32)
                .filter_map(|step| Direction::from_vector(between(f64::from(step) / steps)))
                .collect()
        };
        Self::paths(name, mark, ink, ends.into_iter().map(arc).collect())
    }
}

/// How far a map is enlarged, and how far its centre has moved, in its unzoomed sizes.
#[derive(Clone, Copy, Default)]
struct Zoom {
    octaves: f32,
    pan: Vec2,
}

impl SphereMap {
    pub(super) fn show(
        &self,
        ui: &mut Ui,
        id: Id,
        rect: Rect,
        title: &str,
        view: &mut SphereView,
    ) -> Reaction {
        let pen = Pen::new(ui, rect);
        let space = self.show_footer(&pen, id, rect, view);
        if space.height() < 20.0 {
            return Reaction::default();
        }
        let response = ui.interact(space, id, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, title));
        let lens = zoomed(ui, &response, Lens::fitting(view, space.shrink(2.0)));
        let pen = pen.clipped(space);
        self.paint_ground(&pen, id, &lens, response.has_focus());
        let overlay = self.overlay(&pen);
        graticule::paint_lines(&pen, &lens, view.graticule, overlay);
        let is_busy = self.field.as_ref().is_some_and(|field| field.bar.map != ColourMap::Probability);
        let hatch = if is_busy { Color32::from_black_alpha(80) } else { overlay.gamma_multiply(0.13) };
        self.completed_below_deg
            .inspect(|&elevation| graticule::hatch_below(&pen, &lens, elevation, overlay, hatch));
        let scale = (lens.rect.height() / 380.0).clamp(0.7, 1.15);
        let is_on_top = |mark: Mark| matches!(mark, Mark::Target | Mark::Diamond);
        self.paint_marks(&pen, &lens, scale, |mark| !is_on_top(mark));
        let markers: Vec<Pos2> = self.places(&lens, is_on_top).collect();
        graticule::paint_labels(&pen, &lens, view.graticule, self.completed_below_deg, &markers);
        self.paint_marks(&pen, &lens, scale, is_on_top);
        if view.projection == Projection::Globe {
            let globe = Lens::fitting(view, space).rect;
            let radius = (0.055 * globe.height()).clamp(9.0, 26.0);
            let left = (globe.left() - 0.5 * radius).max(space.left() + 1.5 * radius);
            globe_head::paint(&pen, pos2(left, globe.bottom() - 1.5 * radius), radius, lens.camera);
        }
        self.react(ui, &response, &lens, view)
    }

    /// The field and its marks alone, for a strip of maps.
    pub(super) fn show_small(&self, ui: &Ui, id: Id, rect: Rect, view: &SphereView) {
        let (pen, lens) = (Pen::new(ui, rect), Lens::fitting(view, rect.shrink(1.0)));
        self.paint_ground(&pen, id, &lens, false);
        self.paint_marks(&pen, &lens, 0.42, |_| true);
    }

    /// Draws the legend and the colour bar right below the map, and returns the space for the map.
    fn show_footer(&self, pen: &Pen, id: Id, rect: Rect, view: &SphereView) -> Rect {
        const BAR: f32 = 32.0;
        let colour = |ink: Ink| pen.palette.ink(ink);
        let legend = Legend::new(
            pen,
            self.marks.iter().rev().map(|marks| (marks.mark, colour(marks.ink), marks.name.as_str())),
            rect.width(),
        );
        let bar = self.field.as_ref().map(|field| &field.bar);
        let side_by_side = bar.is_none_or(|bar| legend.size.x + bar.level_width(pen) + 16.0 <= rect.width());
        let bar_height = if bar.is_some() { BAR } else { 0.0 };
        let height =
            4.0 + if side_by_side { legend.size.y.max(bar_height) } else { legend.size.y + bar_height };
        let map_height =
            (rect.height() - height).min(rect.width() / super::projection::aspect(view.projection) + 4.0);
        let top = rect.top() + 0.5 * (rect.height() - height - map_height);
        let space = Rect::from_min_size(pos2(rect.left(), top), vec2(rect.width(), map_height));
        let footer =
            Rect::from_min_size(space.left_bottom() + vec2(0.0, 4.0), vec2(rect.width(), height - 4.0));
        let needed = legend.size.x + bar.map_or(0.0, |bar| bar.level_width(pen) + 40.0);
        let footer =
            footer.shrink2(vec2(0.5 * (footer.width() - needed.max(2.0 * map_height)).max(0.0), 0.0));
        let centred = |width: f32| footer.shrink2(vec2(0.5 * (footer.width() - width).max(0.0), 0.0));
        legend.show(
            pen,
            if side_by_side && bar.is_some() {
                footer.translate(vec2(0.0, 1.0))
            } else {
                centred(legend.size.x)
            },
        );
        if let Some(bar) = bar {
            let line =
                if side_by_side && legend.size.x > 0.0 { footer } else { centred(bar.level_width(pen)) };
            bar.show_level(pen, id, line.with_min_y(line.bottom() - BAR));
        }
        space
    }

    fn overlay(&self, pen: &Pen) -> Color32 {
        self.field.as_ref().map_or(pen.palette.text, |field| field.bar.map.overlay(pen.palette))
    }

    fn paint_ground(&self, pen: &Pen, id: Id, lens: &Lens, has_focus: bool) {
        let outlines = lens.outlines();
        let blank = if self.field.is_some() { pen.palette.raised } else { pen.palette.panel };
        pen.extend(
            outlines.iter().map(|outline| Shape::convex_polygon(outline.clone(), blank, Stroke::NONE)),
        );
        self.field.iter().for_each(|field| heat_map::paint(pen, id, lens, field));
        let edge = if has_focus {
            pen.palette.accent
        } else {
            pen.palette.border.lerp_to_gamma(pen.palette.text_faint, 0.35)
        };
        pen.extend(outlines.into_iter().map(|outline| Shape::closed_line(outline, Stroke::new(1.2, edge))));
    }

    /// Where the points with some marks are on the screen.
    fn places(&self, lens: &Lens, wanted: impl Fn(Mark) -> bool) -> impl Iterator<Item = Pos2> {
        let marks = self.marks.iter().filter(move |marks| wanted(marks.mark));
        marks.flat_map(|marks| marks.paths.iter().flatten()).filter_map(|&direction| lens.project(direction))
    }

    fn paint_marks(&self, pen: &Pen, lens: &Lens, scale: f32, wanted: impl Fn(Mark) -> bool) {
        for marks in self.marks.iter().filter(|marks| wanted(marks.mark)) {
            let colour =
                if marks.ink == Ink::Overlay { self.overlay(pen) } else { pen.palette.ink(marks.ink) };
            for path in marks.paths.iter() {
                if marks.mark.is_path() {
                    let strokes = lens.strokes(path.iter().copied());
                    let last = strokes.len().saturating_sub(1);
                    for (index, points) in strokes.into_iter().enumerate() {
                        let mark =
                            if marks.mark == Mark::Arrow && index < last { Mark::Line } else { marks.mark };
                        mark.path(
                            pen,
                            points,
                            Stroke::new(1.2 * scale.max(0.9), colour.gamma_multiply(0.85)),
                        );
                    }
                } else {
                    let crowding = if path.len() > 400 && marks.ink == Ink::Overlay { 0.6 } else { 1.0 };
                    let some = path.iter().step_by(marks.mark.stride(pen, path.len()));
                    marks.mark.points(
                        pen,
                        some.filter_map(|&direction| lens.project(direction)),
                        colour,
                        scale * crowding,
                    );
                }
            }
        }
    }

    fn react(&self, ui: &Ui, response: &Response, lens: &Lens, view: &mut SphereView) -> Reaction {
        let mut reaction = Reaction { is_click: response.clicked(), ..Reaction::default() };
        // On the globe a drag turns it, unless it began on the target.
        let holds_target = response.id.with("holds target");
        if response.drag_started() {
            let start = ui.input(|input| input.pointer.press_origin());
            let mut targets = self.places(lens, |mark| mark == Mark::Target);
            let holds = start.is_some_and(|start| targets.any(|at| at.distance(start) < 14.0));
            ui.data_mut(|data| data.insert_temp(holds_target, holds));
        }
        let dragging = response.dragged_by(egui::PointerButton::Primary);
        if dragging
            && view.projection == Projection::Globe
            && ui.data(|data| data.get_temp(holds_target)) != Some(true)
        {
            let turn = response.drag_delta() * (115.0 / lens.rect.height());
            let [azimuth, elevation] = view.globe_deg;
            view.globe_deg =
                [wrap_deg(azimuth - f64::from(turn.x)), (elevation + f64::from(turn.y)).clamp(-90.0, 90.0)];
        } else if dragging || response.clicked() {
            reaction.picked = response.interact_pointer_pos().and_then(|point| lens.direction_at(point));
        }

        let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        if response.has_focus()
            || (self.is_main
                && ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none()))
        {
            let presses = |key: Key| {
                ui.input_mut(|input| input.count_and_consume_key(egui::Modifiers::NONE, key)) as f64
            };
            // The globe is seen from outside, where the listener's left lies to the right.
            let mirror = if view.projection == Projection::Globe { -1.0 } else { 1.0 };
            let step = [
                mirror * (presses(Key::ArrowLeft) - presses(Key::ArrowRight)),
                presses(Key::ArrowUp) - presses(Key::ArrowDown),
            ];
            reaction.stepped = Some(step).filter(|&step| step != [0.0; 2]);
        }
        reaction.readout = response
            .hover_pos()
            .and_then(|point| lens.direction_at(point))
            .map(|direction| self.readout(direction));
        reaction
    }

    fn readout(&self, at: Direction) -> String {
        let [azimuth, elevation, lateral, polar] =
            [at.signed_azimuth_deg(), at.elevation_deg(), at.lateral_deg(), at.polar_deg()]
                .map(|angle| number(angle, 0));
        let value = self
            .field
            .as_ref()
            .and_then(|field| Some(format!("{}: {}  ·  ", field.bar.title, short(field.at(at)?))));
        format!(
            "{}azimuth {azimuth}°, elevation {elevation}°  ·  lateral {lateral}°, polar {polar}°",
            value.unwrap_or_default()
        )
    }
}

/// Applies the wheel, a pinch, the + and − keys and a drag with another button to a fitted lens.
fn zoomed(ui: &Ui, response: &Response, mut lens: Lens) -> Lens {
    let id = response.id.with(lens.projection);
    let mut zoom: Zoom = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let change = ui.input(|input| {
        let keys = input.num_presses(Key::Plus) as f32 + input.num_presses(Key::Equals) as f32
            - input.num_presses(Key::Minus) as f32;
        let wheel = input.zoom_delta().log2() + input.smooth_scroll_delta.y / 300.0;
        (wheel, if input.modifiers.command { 0.0 } else { 0.5 * keys })
    });
    let change =
        if response.hovered() { change.0 } else { 0.0 } + if response.has_focus() { change.1 } else { 0.0 };
    let octaves = (zoom.octaves + change).clamp(0.0, 3.0);
    let fixed =
        response.hover_pos().map_or(Vec2::ZERO, |point| (point - lens.rect.center()) / lens.rect.size());
    zoom = Zoom { octaves, pan: fixed + (zoom.pan - fixed) * (octaves - zoom.octaves).exp2() };
    if response.dragged() && !response.dragged_by(egui::PointerButton::Primary) {
        zoom.pan += response.drag_delta() / lens.rect.size();
    }
    let slack = Vec2::splat(0.5 * (octaves.exp2() - 1.0));
    zoom.pan = zoom.pan.clamp(-slack, slack);
    ui.data_mut(|data| data.insert_temp(id, zoom));
    lens.rect = Rect::from_center_size(
        lens.rect.center() + zoom.pan * lens.rect.size(),
        lens.rect.size() * octaves.exp2(),
    );
    lens
}

//! The marks that stand for data, and the legend that names them.

use egui::epaint::CircleShape;
use egui::{Align2, Color32, Pos2, Rect, Shape, Stroke, pos2, vec2};

use super::pen::Pen;
use crate::gui::theme;

/// How points are drawn. Each role keeps its mark in every plot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// The target: a large ring.
    Target,
    /// The estimate.
    Diamond,
    /// One of very many.
    Dot,
    /// One of a few.
    Point,
    /// A real response.
    Ring,
    Line,
    Dashed,
    /// One of very many lines.
    Hair,
    Arrow,
}

impl Mark {
    pub(super) fn is_path(self) -> bool {
        matches!(self, Self::Line | Self::Dashed | Self::Hair | Self::Arrow)
    }

    /// Every so many of `count` points are drawn: more would hide each other, and slow the frame.
    pub(super) fn stride(self, pen: &Pen, count: usize) -> usize {
        let on_screen = if self == Self::Dot { 3_000 } else { 600 };
        count.div_ceil(if pen.is_for_print() { 20_000 } else { on_screen }).max(1)
    }

    /// Draws points. `scale` is 1 on a full-sized plot.
    pub fn points(self, pen: &Pen, places: impl IntoIterator<Item = Pos2>, colour: Color32, scale: f32) {
        let (halo, faded) = (pen.palette.canvas.gamma_multiply(0.8), colour.gamma_multiply(0.75));
        let mut shapes = Vec::new();
        for at in places {
            let ring = |radius: f32, width: f32, colour: Color32| {
                Shape::circle_stroke(at, radius, Stroke::new(width, colour))
            };
            match self {
                Self::Target => shapes.extend([
                    ring(8.0 * scale - 1.3, 2.2 * scale + 2.6, pen.palette.canvas),
                    ring(8.0 * scale, 2.2 * scale, colour),
                ]),
                Self::Diamond => {
                    let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)]
                        .map(|corner| at + 5.0 * scale * corner);
                    shapes.push(Shape::convex_polygon(corners.into(), colour, Stroke::new(1.2, halo)));
                }
                Self::Dot => shapes.push(Shape::circle_filled(at, 1.6 * scale, faded)),
                Self::Ring => shapes.push(ring(2.6 * scale, 1.2 * scale, colour)),
                _ => shapes.push(
                    CircleShape {
                        center: at,
                        radius: 3.2 * scale,
                        fill: colour,
                        stroke: Stroke::new(1.0, halo),
                    }
                    .into(),
                ),
            }
        }
        pen.extend(shapes);
    }

    /// Draws one unbroken path.
    pub(super) fn path(self, pen: &Pen, points: Vec<Pos2>, stroke: Stroke) {
        if let (Self::Arrow, [first, .., tip]) = (self, &points[..]) {
            let back = (points[points.len() - 2] - *tip).normalized() * (0.5 * first.distance(*tip)).min(5.0);
            pen.line(vec![*tip + back + 0.5 * back.rot90(), *tip, *tip + back - 0.5 * back.rot90()], stroke);
        }
        match self {
            Self::Dashed => pen.extend(Shape::dashed_line(&points, stroke, 4.0, 3.0)),
            Self::Hair => _ = pen.line(points, Stroke::new(0.8, stroke.color.gamma_multiply(0.55))),
            _ => _ = pen.line(points, stroke),
        }
    }
}

/// The marks that have names, laid out in as many lines as a width needs.
pub(super) struct Legend<'a> {
    /// Each with its place from the legend's top left.
    entries: Vec<(egui::Vec2, Mark, Color32, &'a str)>,
    pub size: egui::Vec2,
}

impl<'a> Legend<'a> {
    const LINE: f32 = 18.0;

    pub fn new(pen: &Pen, entries: impl Iterator<Item = (Mark, Color32, &'a str)>, width: f32) -> Self {
        let (mut legend, mut next) = (Self { entries: Vec::new(), size: vec2(0.0, 0.0) }, vec2(0.0, 0.0));
        for (mark, colour, name) in entries.filter(|entry| !entry.2.is_empty()) {
            let length = Self::swatch(mark) + pen.width_of(name, theme::label());
            if next.x > 0.0 && next.x + length > width {
                next = vec2(0.0, next.y + Self::LINE);
            }
            legend.entries.push((next, mark, colour, name));
            legend.size = legend.size.max(next + vec2(length, Self::LINE));
            next.x += length + 12.0;
        }
        legend
    }

    fn swatch(mark: Mark) -> f32 {
        if mark.is_path() { 23.0 } else { 17.0 }
    }

    pub fn show(&self, pen: &Pen, space: Rect) {
        for &(offset, mark, colour, name) in &self.entries {
            let start = space.min + offset + vec2(0.0, 0.5 * Self::LINE);
            if mark.is_path() {
                mark.path(pen, vec![start, start + vec2(18.0, 0.0)], Stroke::new(1.5, colour));
            } else {
                mark.points(
                    pen,
                    [start + vec2(7.0, 0.0)],
                    colour,
                    if mark == Mark::Target { 0.6 } else { 1.0 + 0.3 * f32::from(mark == Mark::Dot) },
                );
            }
            let at = pos2(start.x + Self::swatch(mark), start.y);
            pen.fitted(
                at,
                Align2::LEFT_CENTER,
                name,
                theme::label(),
                pen.palette.text_muted,
                space.right() - at.x + 1.0,
            );
        }
    }
}

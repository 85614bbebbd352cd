//! Perceptual colour maps, and the bars that explain them.

use std::sync::LazyLock;

use egui::{Align2, Color32, ColorImage, Id, Pos2, Rect, Stroke, StrokeKind, TextureOptions, pos2, vec2};

use super::axis::{Axis, short};
use super::pen::Pen;
use crate::gui::theme::{self, Palette};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColourMap {
    /// Magma, turned so that nothing looks like the background in either theme.
    Probability,
    /// Viridis.
    Magnitude,
    /// Blue above zero and red below, as the left and the right ear are.
    Diverging,
}

/// How values are spread over the colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Linear,
    /// Brings out small values.
    Root,
    Logarithmic,
}

type Table = [Color32; 256];

impl ColourMap {
    pub(super) fn table(self, palette: &Palette) -> &'static Table {
        static TABLES: LazyLock<[Table; 4]> = LazyLock::new(|| {
            let sample = |gradient: colorous::Gradient, from: f64, to: f64| -> Table {
                std::array::from_fn(|step| {
                    let colour = gradient.eval_continuous(from + (to - from) * step as f64 / 255.0);
                    Color32::from_rgb(colour.r, colour.g, colour.b)
                })
            };
            // On white, magma's pale yellow end fades further, so that an empty map is nearly blank.
            let mut on_white = sample(colorous::MAGMA, 0.97, 0.16);
            (0..48).for_each(|step| {
                on_white[step] =
                    Color32::from_rgb(250, 249, 247).lerp_to_gamma(on_white[step], step as f32 / 48.0)
            });
            [
                sample(colorous::MAGMA, 0.055, 1.0),
                on_white,
                sample(colorous::VIRIDIS, 0.0, 1.0),
                sample(colorous::RED_BLUE, 0.02, 0.98),
            ]
        });
        &TABLES[match self {
            Self::Probability => usize::from(!palette.is_dark),
            Self::Magnitude => 2,
            Self::Diverging => 3,
        }]
    }

    /// The colour of lines that must show on this map.
    pub(super) fn overlay(self, palette: &Palette) -> Color32 {
        match self {
            Self::Probability => palette.text,
            Self::Magnitude => Color32::WHITE,
            Self::Diverging => Color32::from_gray(20),
        }
    }
}

/// What the colours of a plot mean.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourBar {
    /// With its unit in brackets.
    pub title: String,
    pub map: ColourMap,
    pub scale: Scale,
    pub range: [f64; 2],
}

impl ColourBar {
    /// A range that is empty is widened, so that a constant field still has a colour.
    pub fn new(title: impl Into<String>, map: ColourMap, [low, high]: [f64; 2]) -> Self {
        let range =
            if high - low > 1e-9 * low.abs().max(1e-3) { [low, high] } else { [low - 0.5, low + 0.5] };
        Self { title: title.into(), map, scale: Scale::Linear, range }
    }

    /// Centred on zero.
    pub fn diverging(title: impl Into<String>, [low, high]: [f64; 2]) -> Self {
        let size = low.abs().max(high.abs()).max(1e-3);
        Self::new(title, ColourMap::Diverging, [-size, size])
    }

    /// How far up the bar a value lies, from 0 to 1.
    #[inline]
    pub(super) fn share(&self, value: f32) -> f32 {
        let [low, high] = self.range.map(|end| end as f32);
        let share = match self.scale {
            Scale::Linear => (value - low) / (high - low),
            Scale::Root => ((value - low) / (high - low)).abs().sqrt(),
            Scale::Logarithmic => (value / low).ln() / (high / low).ln(),
        };
        share.clamp(0.0, 1.0)
    }

    fn ticks(&self, most: f32) -> impl Iterator<Item = (f32, String)> {
        let axis = if self.scale == Scale::Logarithmic {
            Axis::logarithmic("", self.range)
        } else {
            Axis::linear("", self.range)
        };
        let mut last = f32::NEG_INFINITY;
        let ticks = axis.ticks(most).into_iter().map(|(value, label)| (self.share(value as f32), label));
        ticks.filter(move |&(share, _)| (share - last >= 0.7 / most).then(|| last = share).is_some())
    }

    fn strip(&self, pen: &Pen, id: Id, rect: Rect) {
        let mut colours = self.map.table(pen.palette).to_vec();
        let upright = rect.height() > rect.width();
        if upright {
            colours.reverse();
        }
        let image = ColorImage::new(if upright { [1, 256] } else { [256, 1] }, colours);
        super::heat_map::paint_image(pen, id.with("bar"), rect, image, TextureOptions::LINEAR);
        pen.rect_stroke(rect, 0.0, Stroke::new(1.0, pen.palette.border), StrokeKind::Outside);
    }

    /// The width that [`Self::show_level`] takes.
    pub(super) fn level_width(&self, pen: &Pen) -> f32 {
        pen.width_of(&self.title, theme::label()) + 10.0 + LEVEL_LENGTH + 14.0
    }

    /// The title, and beside it a level bar with ticks below, in a line 30 points high.
    pub(super) fn show_level(&self, pen: &Pen, id: Id, line: Rect) {
        let length = LEVEL_LENGTH + (line.width() - self.level_width(pen)).clamp(-70.0, 0.0);
        let bar =
            Rect::from_min_size(pos2(line.right() - 14.0 - length, line.top() + 6.0), vec2(length, 8.0));
        let (end, room) = (bar.left_center() - vec2(10.0, 0.0), bar.left() - 10.0 - line.left() + 1.0);
        pen.fitted(end, Align2::RIGHT_CENTER, &self.title, theme::label(), pen.palette.text_muted, room);
        self.strip(pen, id, bar);
        let (usual, gap) = (if self.scale == Scale::Logarithmic { 62.0 } else { 36.0 }, 8.0);
        let pitch = self.ticks(length / usual).map(|(_, label)| pen.width_of(&label, theme::small()) + gap);
        // Ticks may come as close as 0.7 of their pitch.
        for (share, label) in self.ticks(length / (pitch.fold(0.0, f32::max) / 0.7).max(usual)) {
            let x = bar.left() + share * length;
            pen.vline(x, bar.bottom()..=bar.bottom() + 3.0, Stroke::new(1.0, pen.palette.text_faint));
            pen.text(
                pos2(x, bar.bottom() + 3.0),
                Align2::CENTER_TOP,
                label,
                theme::small(),
                pen.palette.text_faint,
            );
        }
    }

    /// The title and a short bar between its two limits, on one line of text that ends at `end`.
    pub(super) fn show_inline(&self, pen: &Pen, id: Id, end: Pos2) {
        let write = |end: Pos2, text: &str| {
            pen.text(end, Align2::RIGHT_CENTER, text, theme::small(), pen.palette.text_faint).left_center()
        };
        let right = write(end, &short(self.range[1])) - vec2(5.0, 0.0);
        let bar = Rect::from_min_max(right - vec2(60.0, 3.0), right + vec2(0.0, 3.0));
        self.strip(pen, id, bar);
        write(write(bar.left_center() - vec2(5.0, 0.0), &short(self.range[0])) - vec2(8.0, 0.0), &self.title);
    }

    /// The width that [`Self::show_upright`] takes.
    pub(super) fn upright_width(&self, pen: &Pen, height: f32) -> f32 {
        36.0 + self
            .ticks(height / 34.0)
            .map(|(_, label)| pen.width_of(&label, theme::small()))
            .fold(0.0, f32::max)
    }

    /// An upright bar with its ticks and title, to the right of a chart's frame.
    pub(super) fn show_upright(&self, pen: &Pen, id: Id, frame: Rect) {
        let bar = Rect::from_min_size(frame.right_top() + vec2(8.0, 0.0), vec2(7.0, frame.height()));
        self.strip(pen, id, bar);
        for (share, label) in self.ticks(frame.height() / 34.0) {
            let at = pos2(bar.right() + 4.0, bar.bottom() - share * bar.height());
            pen.text(at, Align2::LEFT_CENTER, label, theme::small(), pen.palette.text_faint);
        }
        let x = frame.right() + self.upright_width(pen, frame.height()) - 7.0;
        pen.upright(pos2(x, frame.center().y), &self.title, theme::small(), pen.palette.text_muted);
    }
}

const LEVEL_LENGTH: f32 = 150.0;

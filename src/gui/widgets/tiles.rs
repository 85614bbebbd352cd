//! Tiles that show the metrics, the main three against the range of real listeners.

use egui::accesskit::Role;
use egui::{Align2, Rangef, Rect, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::gui::plot::{Mark, Pen, number};
use crate::gui::theme::{self, RADIUS};
use crate::metrics::{Metric, Metrics};

/// The metrics to show, and those to set them against.
#[derive(Clone, Copy, Default)]
pub struct Readings {
    pub shown: Metrics,
    /// Changes are counted from these, which the text names.
    pub baseline: Option<(Metrics, &'static str)>,
    /// A real person's, marked on the ranges.
    pub real: Option<Metrics>,
    pub is_stale: bool,
}

/// A metric's value with its unit, or a dash.
pub fn metric_text(metric: Metric, value: Option<f64>) -> String {
    value.map_or("–".into(), |value| {
        format!("{}{}", number(value, if metric == Metric::PolarGain { 2 } else { 1 }), metric.unit())
    })
}

/// The ground of a tile, which screen readers know by `label`. Returns a pen for it and its inner rectangle.
pub fn tile(ui: &Ui, rect: Rect, label: &str, value: &str, tip: &str) -> (Pen, Rect) {
    let pen = Pen::new(ui, rect);
    pen.rect_filled(rect, RADIUS, pen.palette.raised.lerp_to_gamma(pen.palette.panel, 0.3));
    let response = ui.interact(rect, ui.scope_id().with(label), Sense::hover()).on_hover_text(tip);
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{label}: {value}")));
    (pen, rect.shrink2(vec2(if rect.width() < 100.0 { 4.0 } else { 9.0 }, 5.0)))
}

impl Readings {
    /// The height of a tile for one of the main three, and for another.
    pub const HEIGHTS: [f32; 2] = [46.0, 42.0];

    /// The main three, in one row if `height` is short and else one above the other, and the rest in two rows.
    pub fn show_all(&self, ui: &mut Ui, height: f32) {
        ui.spacing_mut().item_spacing.y = 4.0;
        let (per_row, tile_height) = match self.baseline {
            _ if height > 680.0 => (1, Self::HEIGHTS[0]),
            Some(_) => (3, 68.0),
            None => (3, 56.0),
        };
        for row in Metric::MAIN.chunks(per_row) {
            let rect = ui.allocate_space(vec2(ui.available_width(), tile_height)).1;
            self.show_row(ui, rect, row, 4.0);
        }
        let rest: Vec<Metric> =
            Metric::ALL.into_iter().filter(|metric| !Metric::MAIN.contains(metric)).collect();
        for row in rest.chunks(3) {
            let rect = ui
                .allocate_space(vec2(
                    ui.available_width(),
                    Self::HEIGHTS[1] + if self.baseline.is_some() { 12.0 } else { 0.0 },
                ))
                .1;
            self.show_row(ui, rect, row, 4.0);
        }
    }

    /// The five that tell most, in one row.
    pub fn show_summary(&self, ui: &Ui, rect: Rect) {
        self.show_row(
            ui,
            rect,
            &[
                Metric::LateralRms,
                Metric::PolarRms,
                Metric::QuadrantError,
                Metric::FrontBackError,
                Metric::LateralBias,
            ],
            6.0,
        );
    }

    fn show_row(&self, ui: &Ui, rect: Rect, metrics: &[Metric], gap: f32) {
        let pitch = (rect.width() + gap) / metrics.len() as f32;
        for (index, &metric) in metrics.iter().enumerate() {
            self.show(
                ui,
                Rect::from_min_size(
                    rect.min + vec2(pitch * index as f32, 0.0),
                    vec2(pitch - gap, rect.height()),
                ),
                metric,
            );
        }
    }

    fn show(&self, ui: &Ui, rect: Rect, metric: Metric) {
        let text = metric_text(metric, self.shown[metric]);
        let (pen, inner) = tile(ui, rect, metric.label(), &text, &self.tooltip(metric));
        let (palette, is_wide, is_small) = (pen.palette, inner.width() > 200.0, inner.width() < 95.0);
        let font = if is_small {
            egui::FontId::proportional(if inner.width() < 80.0 { 10.0 } else { 10.5 })
        } else {
            theme::label()
        };
        pen.fitted(
            inner.left_top(),
            Align2::LEFT_TOP,
            metric.label(),
            font,
            palette.text_muted,
            inner.width() + 4.0,
        );
        let colour = if self.is_stale { palette.text_faint } else { palette.text };
        let value = pen.text(
            inner.left_top() + vec2(0.0, 15.0),
            Align2::LEFT_TOP,
            text,
            theme::strong(if is_small { 14.0 } else { 18.0 }),
            colour,
        );

        if let Some((now, before)) =
            self.shown[metric].zip(self.baseline.and_then(|baseline| baseline.0[metric]))
        {
            let text = metric_text(metric, Some(now - before));
            let is_change = text.contains(|c: char| ('1'..='9').contains(&c));
            let is_better = (now - metric.ideal()).abs() < (before - metric.ideal()).abs();
            let colour = [palette.text_faint, [palette.warning, palette.good][usize::from(is_better)]]
                [usize::from(is_change)];
            let text = if text.starts_with('−') {
                text
            } else {
                format!("{}{text}", if is_change { '+' } else { '±' })
            };
            let (at, anchor) = match () {
                () if is_wide => (inner.right_top(), Align2::RIGHT_TOP),
                () if is_small => (value.left_bottom(), Align2::LEFT_TOP),
                () => (pos2(inner.right(), value.center().y + 1.0), Align2::RIGHT_CENTER),
            };
            pen.text(at, anchor, text, theme::small(), colour);
        }
        if is_wide {
            self.paint_range(
                &pen,
                metric,
                Rangef::new(inner.left() + 76.0, inner.right() - 4.0),
                value.center().y + 1.0,
            );
        } else if inner.height() > if is_small && self.baseline.is_some() { 56.0 } else { 44.0 } {
            self.paint_range(&pen, metric, inner.x_range().shrink(4.0), inner.bottom() - 5.0);
        }
    }

    /// A box plot of real listeners, with a dot for the model.
    fn paint_range(&self, pen: &Pen, metric: Metric, span: Rangef, y: f32) {
        let (Some([least, first, median, third, most]), palette) = (metric.real_listeners(), pen.palette)
        else {
            return;
        };
        let x = |value: f64| egui::lerp(span, (value / (1.25 * most)).clamp(0.0, 1.0) as f32);
        let grey = palette.raised.lerp_to_gamma(palette.text_faint, 0.55);
        pen.hline(span, y, Stroke::new(1.0, palette.hovered));
        pen.hline(x(least)..=x(most), y, Stroke::new(2.0, grey));
        pen.rect_filled(Rect::from_x_y_ranges(x(first)..=x(third), y - 4.0..=y + 4.0), 2.0, grey);
        pen.vline(x(median), y - 4.0..=y + 4.0, Stroke::new(1.5, palette.panel));
        let marks = [
            (self.baseline.map(|baseline| baseline.0), Mark::Ring, palette.text),
            (self.real, Mark::Ring, palette.real),
            (Some(self.shown), Mark::Point, palette.accent),
        ];
        for (metrics, mark, colour) in marks {
            metrics
                .and_then(|metrics| metrics[metric])
                .inspect(|&value| mark.points(pen, [pos2(x(value), y)], colour, 1.35));
        }
    }

    fn tooltip(&self, metric: Metric) -> String {
        let text = |value: f64| metric_text(metric, Some(value));
        let range = metric.real_listeners().map(|values| values.map(text)).map(|[least, first, median, third, most]| {
            format!("The grey box plot is 33 real listeners with their own HRTFs (SONICOM): from {least} to {most}, half of them between {first} and {third}, with a median of {median}.")
        });
        let baseline =
            self.baseline.map(|(metrics, name)| format!("{name}: {}", metric_text(metric, metrics[metric])));
        let real = self.real.map(|metrics| format!("Real trials: {}", metric_text(metric, metrics[metric])));
        [Some(metric.definition().to_owned()), range, baseline, real]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

//! The page of a fit: estimates with intervals, and the listener beside the fitted model.

use egui::{Align2, Rangef, Rect, Stroke, Ui, pos2, vec2};

use super::super::show;
use super::Fitter;
use crate::fit::{Fit, Interval};
use crate::gui::context::Cx;
use crate::gui::plot::{Axis, Mark, Pen, number, short};
use crate::gui::theme;
use crate::gui::widgets::{self, Column, TextTable, layout, metric_text};
use crate::metrics::Metric;
use crate::model::{Parameter, Parameters};

impl Fitter {
    pub(super) fn fit_page(&mut self, ui: &mut Ui, cx: &mut Cx, rect: Rect) {
        let Some(fitted) = cx.ready(ui, rect, |cx| self.fitted_so_far(cx)) else { return };
        let (fit, real) = (&fitted.fit, self.real.get(cx).ok());
        let (mut bottom, height) = (rect, (0.4 * rect.height()).max(270.0));
        let top = if cx.in_lesson { rect } else { layout::cut_top(&mut bottom, height) };
        let [estimates, surface] = layout::columns(top, [1.1, 1.0]);
        layout::inside(ui, estimates, "estimates", |ui| {
            ui.label(egui::RichText::new("Estimates, with 95% intervals").font(theme::strong(13.0)).strong());
            ui.spacing_mut().item_spacing.y = 4.0;
            fit.free.iter().for_each(|&parameter| {
                estimate(ui, fit, parameter, real.as_ref().and_then(|real| real.truth))
            });
            ui.add_space(2.0);
            ui.horizontal_wrapped(|ui| {
                let is_applied = cx.scene.model.parameters == fit.parameters;
                if ui
                    .add_enabled_ui(fitted.is_final && !is_applied, |ui| {
                        widgets::primary(ui, "Apply to sliders")
                    })
                    .inner
                    .clicked()
                {
                    cx.scene.model.parameters = fit.parameters;
                }
                fitted.is_final.then(|| {
                    ui.label(format!("−ln L {}  ·  BIC {}", number(fit.nll, 1), number(fit.bic, 1)))
                });
            });
            fit.notices.iter().for_each(|notice| widgets::caution(ui, notice));
        });
        show(
            self,
            ui,
            cx,
            if cx.in_lesson {
                surface.with_max_y(surface.top() + 1.1 * surface.width()).intersect(surface)
            } else {
                surface
            },
            "likelihood",
        );
        if cx.in_lesson {
            return;
        }
        let [table, lateral, polar] = layout::columns(bottom, [0.95, 1.0, 1.0]);
        if let Some((model, real)) = cx.ready(ui, table, |cx| self.fitted_model(cx)).zip(real) {
            let row = |metric: Metric| {
                vec![
                    metric.label().to_owned(),
                    metric_text(metric, real.metrics[metric]),
                    metric_text(metric, model.metrics[metric]),
                ]
            };
            let columns = [Column("Metric", 1.9), Column("Listener", 1.0), Column("Model", 1.0)];
            layout::inside(ui, table, "metrics", |ui| TextTable(&columns).show(ui, Metric::ALL.map(row)));
        }
        show(self, ui, cx, lateral, "fit-lateral");
        show(self, ui, cx, polar, "fit-polar");
    }
}

/// A tile with an estimate, and its interval drawn on the range of the parameter's slider.
fn estimate(ui: &mut Ui, fit: &Fit, parameter: Parameter, truth: Option<Parameters>) {
    let interval = fit.interval(parameter);
    let limits = interval.map_or("provisional".to_owned(), |interval| interval.to_string());
    let rect = ui.allocate_space(vec2(ui.available_width(), 50.0)).1;
    let (value, label) = (
        format!("{}{}", short(fit.parameters[parameter]), parameter.unit()),
        format!("{}, {}", parameter.label(), parameter.symbol()),
    );
    let tip = "The bar is the 95% profile-likelihood interval, on the slider's range. An arrow means that the trials set no limit on that side.";
    let (pen, inner): (Pen, Rect) = widgets::tile(ui, rect, &label, &format!("{value} ({limits})"), tip);
    let palette = pen.palette;
    pen.text(inner.left_top(), Align2::LEFT_TOP, label, theme::label(), palette.text_muted);
    let colour = if interval.is_some() { palette.text } else { palette.text_faint };
    pen.text(inner.left_bottom(), Align2::LEFT_BOTTOM, value, theme::strong(18.0), colour);
    let is_open = interval.is_some_and(|Interval(low, high)| low.is_none() || high.is_none());
    let words = pen.text(
        inner.right_top(),
        Align2::RIGHT_TOP,
        limits,
        theme::label(),
        if is_open { palette.warning } else { colour },
    );

    let (span, y, axis) = (
        Rangef::new(inner.left() + 90.0, inner.right() - 6.0),
        inner.bottom() - 10.0,
        Axis::logarithmic("", parameter.range()),
    );
    let x = |value: f64| egui::lerp(span, axis.share(value).clamp(0.0, 1.0) as f32);
    pen.hline(span, y, Stroke::new(1.0, palette.text_faint.gamma_multiply(0.5)));
    interval.inspect(|&Interval(low, high)| bar(&pen, [low, high].map(|limit| limit.map(x)), span, y));
    Mark::Point.points(&pen, [pos2(x(fit.parameters[parameter]), y)], colour, 1.2);
    if let Some(truth) = truth.map(|truth| truth[parameter]) {
        pen.vline(x(truth), y - 7.0..=y + 7.0, Stroke::new(1.5, palette.real));
        pen.text(
            words.left_top() - vec2(10.0, 0.0),
            Align2::RIGHT_TOP,
            format!("true {}", short(truth)),
            theme::label(),
            palette.real,
        );
    }
}

/// An interval between two places. Where it has no limit, it ends in an arrow at that end of `span`.
fn bar(pen: &Pen, [low, high]: [Option<f32>; 2], span: Rangef, y: f32) {
    let across = low.unwrap_or(span.min)..=high.unwrap_or(span.max);
    pen.rect_filled(
        Rect::from_x_y_ranges(across, y - 3.0..=y + 3.0),
        2.0,
        pen.palette.accent.gamma_multiply(0.55),
    );
    for (_, end, outward) in
        [(low, span.min, -5.0), (high, span.max, 5.0)].into_iter().filter(|side| side.0.is_none())
    {
        let corners = vec![pos2(end, y - 5.0), pos2(end + outward, y), pos2(end, y + 5.0)];
        pen.line(corners, Stroke::new(1.5, pen.palette.warning));
    }
}

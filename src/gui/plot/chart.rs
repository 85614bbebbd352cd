//! Plots with two axes: lines, points and heat maps.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{
    Align2, Color32, ColorImage, Id, Pos2, Rect, Sense, Stroke, StrokeKind, TextureOptions, Ui, UiBuilder,
    WidgetInfo, pos2, vec2,
};
use egui_plot::{Line, LineStyle, PlotBounds};
use ndarray::{Array2, Zip, s};

use super::axis::{Axis, short};
use super::legend::{Legend, Mark};
use super::{ColourBar, Pen, Reaction, heat_map};
use crate::gui::theme::{self, Ink};

#[derive(Clone)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub heat: Option<Arc<Heat>>,
    /// Drawn in order, lines below points.
    pub series: Vec<Series>,
    /// Whether the frame is kept square.
    pub square: bool,
}

/// Cells of colour that fill the frame.
pub struct Heat {
    /// Along x by along y, in the axes' directions; NaN is blank.
    pub values: Array2<f32>,
    pub bar: ColourBar,
    /// Whether neighbouring cells blend.
    pub smooth: bool,
}

impl Heat {
    /// No value has no colour.
    fn image(&self, table: &[Color32; 256]) -> ColorImage {
        let ((width, height), steps) =
            (self.values.dim(), self.values.mapv(|value| (255.0 * self.bar.share(value)) as u8));
        let mut pixels = Array2::from_elem((height, width), Color32::TRANSPARENT);
        Zip::from(pixels.slice_mut(s![..;-1, ..]).reversed_axes()).and(&self.values).and(&steps).for_each(
            |pixel, value, &step| {
                if !value.is_nan() {
                    *pixel = table[usize::from(step)];
                }
            },
        );
        ColorImage::new([width, height], pixels.into_raw_vec_and_offset().0)
    }
}

#[derive(Clone)]
pub struct Series {
    /// In the legend, unless it is empty.
    pub name: String,
    pub mark: Mark,
    pub ink: Ink,
    /// A point that is not finite breaks a line.
    pub points: Arc<[[f64; 2]]>,
}

impl Series {
    pub fn new(
        name: impl Into<String>,
        mark: Mark,
        ink: Ink,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        Self { name: name.into(), mark, ink, points: points.into_iter().collect() }
    }

    /// A dashed line without a name.
    pub fn guide(ink: Ink, from: [f64; 2], to: [f64; 2]) -> Self {
        Self::new("", Mark::Dashed, ink, [from, to])
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, heat: None, series, square: false }
    }

    /// A chart whose y axis holds all its series, and `also`.
    pub fn fitted(x: Axis, y_title: &str, also: &[f64], series: Vec<Series>) -> Self {
        let values = series.iter().flat_map(|series| series.points.iter().map(|point| point[1]));
        Self::new(x, Axis::around(y_title, values.chain(also.iter().copied())), series)
    }

    pub fn with_heat(self, heat: impl Into<Arc<Heat>>) -> Self {
        Self { heat: Some(heat.into()), ..self }
    }

    pub(super) fn show(&self, ui: &mut Ui, id: Id, rect: Rect, title: &str) -> Reaction {
        let pen = Pen::new(ui, rect);
        let legend = Legend::new(
            &pen,
            self.series.iter().map(|series| (series.mark, pen.palette.ink(series.ink), series.name.as_str())),
            rect.width(),
        );
        legend.show(&pen, rect);
        let frame = self.frame(&pen, rect.with_min_y(rect.top() + legend.size.y + 6.0));
        if frame.width() < 20.0 || frame.height() < 20.0 {
            return Reaction::default();
        }
        if let Some(heat) = &self.heat {
            pen.rect_filled(frame, 0.0, pen.palette.raised);
            let options = if heat.smooth { TextureOptions::LINEAR } else { TextureOptions::NEAREST };
            heat_map::paint_image(&pen, id, frame, heat.image(heat.bar.map.table(pen.palette)), options);
            heat.bar.show_upright(&pen, id, frame);
        }
        self.paint_axes(&pen, frame, rect);
        self.paint_series(ui, &pen, id, frame);

        let response = ui.interact(frame, id, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, title));
        let shares = |at: Pos2| [at.x - frame.left(), frame.bottom() - at.y].map(f64::from);
        let shares = |at: Pos2| {
            [shares(at)[0] / f64::from(frame.width()), shares(at)[1] / f64::from(frame.height())]
                .map(|share| share.clamp(0.0, 1.0))
        };
        let pointed =
            response.interact_pointer_pos().map(shares).map(|[x, y]| [self.x.value(x), self.y.value(y)]);
        Reaction {
            pointed,
            readout: response.hover_pos().map(|at| self.readout(shares(at))),
            ..Reaction::default()
        }
    }

    /// What is left for the data after the axes and the colour bar.
    fn frame(&self, pen: &Pen, rect: Rect) -> Rect {
        let height = rect.height() - 34.0;
        let labels = self
            .y
            .ticks(height / 30.0)
            .iter()
            .map(|(_, label)| pen.width_of(label, theme::small()))
            .fold(0.0, f32::max);
        let right = self.heat.as_ref().map_or(16.0, |heat| heat.bar.upright_width(pen, height));
        let frame = Rect::from_min_size(
            rect.min + vec2(labels + 23.0, 0.0),
            vec2(rect.width() - labels - 23.0 - right, height),
        );
        let side = frame.size().min_elem();
        // A little stretch is better than a small plot.
        if self.square {
            Rect::from_center_size(frame.center(), frame.size().min(egui::Vec2::splat(1.35 * side)))
        } else {
            frame
        }
    }

    fn place(&self, frame: Rect, [x, y]: [f64; 2]) -> Pos2 {
        frame.lerp_inside(vec2(self.x.share(x) as f32, 1.0 - self.y.share(y) as f32))
    }

    fn paint_axes(&self, pen: &Pen, frame: Rect, bounds: Rect) {
        let palette = pen.palette;
        let (grid, tick) =
            (Stroke::new(1.0, palette.border.gamma_multiply(0.6)), Stroke::new(1.0, palette.text_faint));
        let mut taken = Rect::NOTHING;
        for (value, label) in self.x.ticks(frame.width() / 38.0) {
            let x = self.place(frame, [value, self.y.range[0]]).x;
            self.heat.is_none().then(|| pen.vline(x, frame.y_range(), grid));
            pen.vline(x, frame.bottom()..=frame.bottom() + 3.0, tick);
            let place = Rect::from_center_size(
                pos2(x, frame.bottom() + 11.0),
                vec2(pen.width_of(&label, theme::small()) + 4.0, 12.0),
            );
            if !place.intersects(taken) {
                taken = pen.text(
                    place.center(),
                    Align2::CENTER_CENTER,
                    label,
                    theme::small(),
                    palette.text_faint,
                );
            }
        }
        let (mut labels_left, mut taken) = (frame.left(), Rect::NOTHING);
        for (value, label) in self.y.ticks(frame.height() / 30.0) {
            let at = pos2(frame.left() - 5.0, self.place(frame, [self.x.range[0], value]).y);
            self.heat.is_none().then(|| pen.hline(frame.x_range(), at.y, grid));
            pen.hline(frame.left() - 3.0..=frame.left(), at.y, tick);
            if !taken.y_range().expand(6.0).contains(at.y) {
                taken = pen.text(at, Align2::RIGHT_CENTER, label, theme::small(), palette.text_faint);
                labels_left = labels_left.min(taken.left());
            }
        }
        pen.rect_stroke(frame, 0.0, Stroke::new(1.0, palette.border), StrokeKind::Outside);
        let font = |title: &str, room: f32| {
            if pen.width_of(title, theme::label()) < room { theme::label() } else { theme::small() }
        };
        let below = pos2(frame.center().x, frame.bottom() + 26.0);
        let room = 2.0 * (below.x - bounds.left()).min(bounds.right() - below.x);
        pen.fitted(
            below,
            Align2::CENTER_CENTER,
            &self.x.title,
            font(&self.x.title, room),
            palette.text_muted,
            room,
        );
        pen.upright(
            pos2(labels_left - 10.0, frame.center().y),
            &self.y.title,
            font(&self.y.title, frame.height()),
            palette.text_muted,
        );
    }

    fn paint_series(&self, ui: &mut Ui, pen: &Pen, id: Id, frame: Rect) {
        let colour = |ink: Ink| {
            self.heat
                .as_ref()
                .filter(|_| ink == Ink::Overlay)
                .map_or(pen.palette.ink(ink), |heat| heat.bar.map.overlay(pen.palette))
        };
        let is_finite = |point: &[f64; 2]| point.iter().all(|part| part.is_finite());
        let plot = egui_plot::Plot::new(id.with("lines"))
            .width(frame.width())
            .height(frame.height())
            .min_size(frame.size());
        let plot = plot
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .sense(Sense::empty());
        plot.allow_zoom(false).allow_scroll(false).allow_drag(false).show(
            &mut ui.new_child(UiBuilder::new().max_rect(frame)),
            |plot| {
                plot.set_plot_bounds(PlotBounds::from_min_max([0.0; 2], [1.0; 2]));
                for series in self.series.iter().filter(|series| series.mark.is_path()) {
                    let shares: Vec<[f64; 2]> =
                        series.points.iter().map(|&[x, y]| [self.x.share(x), self.y.share(y)]).collect();
                    let style = if series.mark == Mark::Dashed {
                        LineStyle::Dashed { length: 4.0 }
                    } else {
                        LineStyle::Solid
                    };
                    let width = if series.mark == Mark::Line { 1.6 } else { 1.0 };
                    let colour =
                        colour(series.ink).gamma_multiply(if series.mark == Mark::Hair { 0.5 } else { 1.0 });
                    for run in shares.split(|point| !is_finite(point)).filter(|run| run.len() > 1) {
                        // Dashes are counted out along the whole line, however far outside the frame it goes.
                        let run: Vec<[f64; 2]> =
                            run.iter().map(|point| point.map(|share| share.clamp(-4.0, 5.0))).collect();
                        plot.line(
                            Line::new("", run)
                                .color(colour)
                                .width(width)
                                .style(style)
                                .allow_band(false)
                                .allow_hover(false),
                        );
                    }
                }
            },
        );
        for series in self.series.iter().filter(|series| !series.mark.is_path()) {
            let some = series
                .points
                .iter()
                .step_by(series.mark.stride(pen, series.points.len()))
                .map(|&point| self.place(frame, point));
            let scale = if frame.height() < 150.0 { 0.7 } else { 0.9 };
            series.mark.points(
                pen,
                some.filter(|&at| frame.expand(0.5).contains(at)),
                colour(series.ink),
                scale,
            );
        }
    }

    fn readout(&self, [x, y]: [f64; 2]) -> String {
        let cell = |share: f64, count: usize| ((share * count as f64) as usize).min(count - 1);
        let value = self
            .heat
            .as_ref()
            .map(|heat| (heat, heat.values[[cell(x, heat.values.nrows()), cell(y, heat.values.ncols())]]));
        let value = value
            .filter(|(_, value)| !value.is_nan())
            .map(|(heat, value)| format!("{}: {}  ·  ", heat.bar.title, short(value.into())));
        format!(
            "{}{}: {}  ·  {}: {}",
            value.unwrap_or_default(),
            self.x.title,
            short(self.x.value(x)),
            self.y.title,
            short(self.y.value(y))
        )
    }
}

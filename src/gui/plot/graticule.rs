//! The lines and names that say where on the sphere a place is.

use std::sync::LazyLock;

use egui::{Color32, Pos2, Rect, Stroke, vec2};

use super::axis::number;
use super::legend::Mark;
use super::pen::Pen;
use super::projection::Lens;
use crate::Direction;
use crate::gui::theme;
use crate::scene::{Graticule, Projection};

/// The direction at an angle around a coordinate system's axis and an angle towards its pole.
fn place(graticule: Graticule, around_deg: f64, towards_deg: f64) -> Direction {
    match graticule {
        Graticule::Interaural => Direction::from_lateral_polar_deg(towards_deg, around_deg),
        _ => Direction::from_azimuth_elevation_deg(around_deg, towards_deg),
    }
}

/// Every 3° of an arc whose ends are multiples of 90°. It steps just around each such multiple,
/// since that is where maps have their seams.
fn span(from: i32, to: i32) -> impl Iterator<Item = f64> {
    let quarter =
        |start: i32| (0..=30).map(move |step| f64::from(start) + f64::from(3 * step).clamp(0.001, 89.999));
    (from..to).step_by(90).flat_map(quarter)
}

/// A line of a graticule, and whether it is a main one.
type Line = (Vec<Direction>, bool);

fn lines(graticule: Graticule) -> Vec<Line> {
    let meridian = |around: i32| {
        (span(-90, 90).map(|towards| place(graticule, around.into(), towards)).collect(), around % 90 == 0)
    };
    let parallel = |towards: i32| {
        (span(-180, 180).map(|around| place(graticule, around, towards.into())).collect(), towards == 0)
    };
    (-150..=180).step_by(30).map(meridian).chain((-60..=60).step_by(30).map(parallel)).collect()
}

pub(super) fn paint_lines(pen: &Pen, lens: &Lens, graticule: Graticule, overlay: Color32) {
    static LINES: LazyLock<[Vec<Line>; 2]> =
        LazyLock::new(|| [Graticule::Spherical, Graticule::Interaural].map(lines));
    if graticule == Graticule::None {
        return;
    }
    for (path, is_main) in &LINES[usize::from(graticule == Graticule::Interaural)] {
        let (width, opacity) = if *is_main { (1.0, 0.24) } else { (0.8, 0.12) };
        let stroke = Stroke::new(width, overlay.gamma_multiply(opacity));
        lens.strokes(path.iter().copied())
            .into_iter()
            .for_each(|points| Mark::Line.path(pen, points, stroke));
    }
}

/// Marks the cap below an elevation with a dashed rim and hatching.
pub(super) fn hatch_below(pen: &Pen, lens: &Lens, elevation_deg: f64, overlay: Color32, hatch: Color32) {
    let rim = span(-180, 180).map(|azimuth| Direction::from_azimuth_elevation_deg(azimuth, elevation_deg));
    lens.strokes(rim)
        .into_iter()
        .for_each(|points| Mark::Dashed.path(pen, points, Stroke::new(1.0, overlay.gamma_multiply(0.4))));
    let (area, height) = (lens.rect.intersect(pen.clip_rect()), elevation_deg.to_radians().sin() as f32);
    let (step, mut below) = (vec2(-3.0, 3.0), vec![false; (area.height() / 3.0) as usize + 1]);
    for line in 0..((area.width() + area.height()) / 11.0) as usize {
        let mut start = area.left_top() + vec2(11.0 * line as f32, 0.0);
        lens.scan(start, step, &mut below, move |[_, _, z], inside| inside & (z < height));
        for run in below.chunk_by(|a, b| a == b) {
            if run[0] && run.len() > 1 {
                pen.line_segment([start, start + step * (run.len() - 1) as f32], Stroke::new(0.8, hatch));
            }
            start += step * run.len() as f32;
        }
    }
}

/// Names the six sides, and numbers the lines where there is room and none of the `markers` lies.
pub(super) fn paint_labels(
    pen: &Pen,
    lens: &Lens,
    graticule: Graticule,
    completed_below_deg: Option<f64>,
    markers: &[Pos2],
) {
    let (bounds, height) = (lens.rect.shrink(3.0), lens.rect.height());
    let (has_room, is_large) = (height > 180.0, height > 300.0);
    let font = if height > 230.0 { theme::label() } else { theme::small() };
    let mut taken: Vec<Rect> = Vec::new();
    // A label is left out rather than laid over another, as are the twins of one that is not on a seam.
    let mut write = |direction: Direction, text: &str, offset: egui::Vec2, is_name: bool| {
        let Some(at) = lens.project(direction).map(|at| at + offset) else { return };
        let (font, colour) =
            if is_name { (font.clone(), pen.palette.text) } else { (theme::small(), pen.palette.text_muted) };
        // Between the hemispheres, a label must not seem to belong to the other one.
        let (front, back) = bounds.split_left_right_at_fraction(0.5);
        let bounds = match lens.projection {
            Projection::Hemispheres if at.x < front.right() => {
                front.with_max_x(front.right() - 0.015 * bounds.width() - 3.0)
            }
            Projection::Hemispheres => back.with_min_x(back.left() + 0.015 * bounds.width() + 3.0),
            _ => bounds,
        };
        let rect = Pen::tag_rect(at, pen.width_of(text, font.clone()), bounds);
        let is_hidden = !is_name && markers.iter().any(|&marker| rect.distance_to_pos(marker) < 9.0);
        if !is_hidden && !taken.iter().any(|other| other.intersects(rect)) {
            taken.push(pen.tag(at, text, font, colour, bounds));
        }
    };
    let sides = [
        ("Left", 90.0, 0.0),
        ("Right", -90.0, 0.0),
        ("Front", 0.0, 0.0),
        ("Back", 180.0, 0.0),
        ("Up", 0.0, 90.0),
        ("Down", 0.0, -90.0),
    ];
    for (name, azimuth, elevation) in sides {
        let [x, y, z] = Direction::from_azimuth_elevation_deg(azimuth, elevation).vector();
        let offset = vec2(0.0, if z == 0.0 || lens.projection == Projection::Globe { 15.0 } else { 0.0 });
        let nudges: &[[f64; 2]] = match lens.projection {
            Projection::EqualArea => &[[0.0, 1e-5], [0.0, -1e-5]],
            Projection::LateralPolar if z == 0.0 => &[[0.0, 0.0]],
            Projection::Hemispheres | Projection::LateralPolar => &[[1e-5, 0.0], [-1e-5, 0.0]],
            Projection::Globe => &[[0.0, 0.0]],
        };
        let twins =
            nudges.iter().filter_map(|[ahead, left]| Direction::from_vector([x + ahead, y + left, z]));
        twins.for_each(|direction| write(direction, name, offset, true));
    }
    if let Some(elevation) = completed_below_deg.filter(|_| has_room) {
        write(Direction::from_azimuth_elevation_deg(0.0, elevation), "extrapolated", vec2(0.0, 12.0), false);
    }
    if graticule == Graticule::None || !has_room {
        return;
    }
    let (around, towards): (&[f64], &[f64]) = match graticule {
        Graticule::Interaural => {
            (&[-60.0, -30.0, 30.0, 60.0, 120.0, 150.0, 210.0, 240.0], &[-60.0, -30.0, 30.0, 60.0])
        }
        _ => (&[-150.0, -120.0, -60.0, -30.0, 30.0, 60.0, 120.0, 150.0], &[-60.0, -30.0, 30.0, 60.0]),
    };
    let ticks = around.iter().map(|&angle| (place(graticule, angle, 0.0), angle));
    let ticks = ticks.chain(towards.iter().map(|&angle| (place(graticule, 0.0, angle), angle)));
    for (direction, angle) in ticks.filter(|(_, angle)| is_large || angle % 60.0 == 0.0) {
        write(direction, &format!("{}°", number(angle, 0)), vec2(0.0, 0.0), false);
    }
}

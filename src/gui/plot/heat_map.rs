//! Paints a field through a lens, as a texture that is made again only when either changes.

use std::sync::{Arc, Mutex, Weak};

use egui::epaint::Vertex;
use egui::{Color32, ColorImage, Id, Mesh, Rect, TextureHandle, TextureOptions, pos2, vec2};

use super::field::{COLUMNS, Field, HALF, ROWS, STEP_DEG, Share};
use super::pen::Pen;
use super::projection::{Lens, aspect};
use crate::gui::jobs::lock;
use crate::numeric::elementary::atan2_f32;

/// The most texels in a map that is as wide as it is high. Fields are smooth, so more would add only time.
const MOST_TEXELS: f32 = 60_000.0;

/// A texel's column and row in the raster, in 256ths of a cell.
type Place = [u16; 2];

/// What one map keeps between frames.
#[derive(Default)]
struct Canvas {
    placed: Option<(Lens, Rect, [usize; 2])>,
    places: Vec<Place>,
    /// The raster in the texture, with its range of colours and whether the theme was dark.
    painted: (Weak<Vec<f32>>, ([f64; 2], bool)),
    texture: Option<TextureHandle>,
}

/// Fills the visible part of the map with the field's colours.
pub(super) fn paint(pen: &Pen, id: Id, lens: &Lens, field: &Field) {
    let visible = lens.rect.intersect(pen.clip_rect());
    if !visible.is_positive() {
        return;
    }
    let most = MOST_TEXELS * aspect(lens.projection);
    let sharpness = if pen.is_for_print() { 2.5 } else { (most / visible.area()).sqrt().min(0.8) };
    let size = [visible.width(), visible.height()].map(|side| ((side * sharpness) as usize).max(2));
    let canvas = pen.ctx().data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<Canvas>>>(id).clone());
    let mut canvas = lock(&canvas);
    if canvas.placed.replace((*lens, visible, size)) != canvas.placed {
        (canvas.places, canvas.painted) = (places(lens, visible, size), Default::default());
    }
    let wanted = (Arc::downgrade(&field.raster), (field.bar.range, pen.palette.is_dark));
    if !(canvas.painted.0.ptr_eq(&wanted.0) && canvas.painted.1 == wanted.1) {
        let image = ColorImage::new(size, colours(field, &canvas.places, field.bar.map.table(pen.palette)));
        match &mut canvas.texture {
            Some(texture) => texture.set(image, TextureOptions::LINEAR),
            none => *none = Some(pen.ctx().load_texture("field", image, TextureOptions::LINEAR)),
        }
        canvas.painted = wanted;
    }
    let Some(texture) = &canvas.texture else { return };
    let mut mesh = Mesh::with_texture(texture.id());
    for outline in lens.outlines() {
        let first = mesh.vertices.len() as u32;
        (2..outline.len() as u32)
            .for_each(|corner| mesh.add_triangle(first, first + corner - 1, first + corner));
        let vertex = |pos: egui::Pos2| Vertex {
            pos,
            uv: ((pos - visible.min) / visible.size()).to_pos2(),
            color: Color32::WHITE,
        };
        mesh.vertices.extend(outline.into_iter().map(vertex));
    }
    pen.add(mesh);
}

/// Stretches an image over a rectangle.
pub(super) fn paint_image(pen: &Pen, id: Id, rect: Rect, image: ColorImage, options: TextureOptions) {
    let texture = pen.ctx().load_texture_cached("image", id, image, options);
    pen.image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
}

fn places(lens: &Lens, visible: Rect, [width, height]: [usize; 2]) -> Vec<Place> {
    /// An angle from the raster's middle, as a place short of the last of `cells`.
    #[inline(always)]
    fn place(radians: f32, cells: usize) -> u16 {
        // Adding this leaves the nearest whole number in the lowest bits. A cast would not vectorise.
        const ROUNDER: f32 = (1 << 23) as f32;
        let place = 256.0 * (radians * (1.0 / STEP_DEG).to_degrees() as f32 + (cells / 2) as f32);
        (place.max(0.0).min((256 * (cells - 1) - 1) as f32) + ROUNDER).to_bits() as u16
    }
    let texel = visible.size() / vec2(width as f32, height as f32);
    let mut places = vec![[0; 2]; width * height];
    for (row, places) in places.chunks_mut(width).enumerate() {
        lens.scan(
            visible.min + texel * vec2(0.5, row as f32 + 0.5),
            vec2(texel.x, 0.0),
            places,
            #[inline(always)]
            |[x, y, z], _| {
                [place(atan2_f32(y, x), COLUMNS), place(atan2_f32(z, (x * x + y * y).sqrt()), ROWS)]
            },
        );
    }
    places
}

fn colours(field: &Field, places: &[Place], table: &[Color32; 256]) -> Vec<Color32> {
    /// The edge of the region that has values fades over this much cover.
    const FADE: i32 = 1 << 13;
    let mut colours: Vec<Color32> =
        places.iter().map(|&place| table[usize::from(sample(&field.shares, place) >> 8)]).collect();
    if let Some(cover) = &field.cover {
        for (colour, &place) in colours.iter_mut().zip(places) {
            let opacity = 128 + 256 * (i32::from(sample(cover, place)) - i32::from(HALF)) / FADE;
            if opacity < 255 {
                *colour = colour.gamma_multiply_u8(opacity.max(0) as u8);
            }
        }
    }
    colours
}

/// Interpolates between the four cells around a place.
#[inline(always)]
fn sample(raster: &[Share], place: Place) -> Share {
    let ([across, column], [up, row]) = (place[0].to_le_bytes(), place[1].to_le_bytes());
    let cells = &raster[usize::from(row) * COLUMNS + usize::from(column)..][..COLUMNS + 2];
    let mix = |from: u32, to: u32, part: u8| from * (256 - u32::from(part)) + to * u32::from(part);
    let along = |first: usize| mix(cells[first].into(), cells[first + 1].into(), across);
    (mix(along(0), along(COLUMNS), up) >> 16) as Share
}

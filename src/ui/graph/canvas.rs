//! Keeps the SVG in the page equal to a scene, touching only the items that differ.

use crate::view::graph::{Item, Layer};
use leptos::prelude::document;
use rustc_hash::{FxBuildHasher, FxHashMap};
use strum::IntoEnumIterator;
use web_sys::Element;

/// Browsers keep coordinates in single precision, so far down the graph they are counted from a multiple of this.
const BASE_PITCH: f64 = 65_536.0;

pub struct Canvas {
    layers: Vec<Element>,
    items: FxHashMap<String, (Element, Item)>,
    base: f64,
}

/// The height from which coordinates are counted while the window begins at `top`.
pub fn base(top: f64) -> f64 {
    (top / BASE_PITCH).trunc() * BASE_PITCH
}

fn add_group(parent: &Element) -> Element {
    let group = document().create_element_ns(Some("http://www.w3.org/2000/svg"), "g").expect("`g` is a valid name");
    parent.append_child(&group).expect("a group takes children");
    group
}

/// Makes `element`, which showed `before`, show `item`.
fn draw(element: Element, before: Option<&Item>, item: &Item, base: f64) -> (Element, Item) {
    if before.is_none_or(|before| before.rect.origin() != item.rect.origin()) {
        let style = format!("transform: translate({}px, {}px)", item.rect.x0, item.rect.y0 - base);
        element.set_attribute("style", &style).ok();
    }
    if before.is_none_or(|before| before.markup != item.markup) {
        element.set_inner_html(&item.markup);
    }
    (element, item.clone())
}

impl Canvas {
    pub fn new(parent: &Element) -> Canvas {
        let layer = |layer: Layer| {
            let group = add_group(parent);
            group.set_attribute("class", &format!("layer-{layer}")).ok();
            group
        };
        Canvas { layers: Layer::iter().map(layer).collect(), items: FxHashMap::default(), base: 0.0 }
    }

    pub fn show(&mut self, items: &[Item], base: f64) {
        let mut old =
            std::mem::replace(&mut self.items, FxHashMap::with_capacity_and_hasher(items.len(), FxBuildHasher));
        if std::mem::replace(&mut self.base, base) != base {
            old.drain().for_each(|(_, (element, _))| element.remove());
        }
        for item in items {
            let (key, shown) = match old.remove_entry(&item.key) {
                Some((key, (element, before))) if before == *item => (key, (element, before)),
                Some((key, (element, before))) => (key, draw(element, Some(&before), item, base)),
                None => (item.key.clone(), draw(add_group(&self.layers[item.layer as usize]), None, item, base)),
            };
            if let Some((twin, _)) = self.items.insert(key, shown) {
                twin.remove();
            }
        }
        old.into_values().for_each(|(element, _)| element.remove());
    }
}

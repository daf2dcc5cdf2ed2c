//! `device NAME { key: value, ... }`.

use super::constant::{boolean, integer_within};
use super::source::{Parsed, Span};
use super::suggest::choose_from;
use super::syntax::{Expression, Identifier};
use crate::model::{Code, DeviceSpec, KernelKey, Name, TargetKey};
use strum::VariantNames;

/// The most kernels or copies that a device can be said to run at once.
const ENGINE_LIMIT: i64 = 1 << 20;

const MODEL_KEYS: [&str; 9] = [
    "memory",
    "reports_memory",
    "heap",
    "bandwidth",
    "link_bandwidth",
    "peer_bandwidth",
    "launch_latency",
    "concurrent_kernels",
    "copy_engines",
];

/// Every key of a `device` block.
pub fn device_keys() -> Vec<&'static str> {
    [&MODEL_KEYS, KernelKey::VARIANTS, TargetKey::VARIANTS].concat()
}

/// Where a device is declared, for tools that edit it.
#[derive(Clone, Debug)]
pub struct DeviceDeclaration {
    /// From `device` to the closing brace.
    pub span: Span,
    pub name: Span,
    pub fields: Vec<DeviceField>,
}

#[derive(Clone, Debug)]
pub struct DeviceField {
    pub key: Name,
    /// From the key to the end of the value.
    pub span: Span,
    pub value: Span,
}

pub(super) fn declare(
    span: Span,
    name: &Identifier,
    fields: &[(Identifier, Expression)],
) -> Parsed<(DeviceSpec, DeviceDeclaration)> {
    if &*name.name == "host" {
        return Err(name.span.fault(Code::Name, "`host` names the host", Some("choose another name".into())));
    }
    let mut device = DeviceSpec::named(&name.name);
    let mut declaration = DeviceDeclaration { span, name: name.span, fields: Vec::new() };
    for (key, value) in fields {
        if declaration.fields.iter().any(|field| field.key == key.name) {
            return Err(key.span.fault(
                Code::Name,
                format!("`{}` is given twice", key.name),
                Some("remove one".into()),
            ));
        }
        set_key(&mut device, key, value)?;
        declaration.fields.push(DeviceField {
            key: key.name.clone(),
            span: key.span.to(value.span),
            value: value.span,
        });
    }
    Ok((device, declaration))
}

fn set_key(device: &mut DeviceSpec, key: &Identifier, value: &Expression) -> Parsed<()> {
    let at_least = |least| integer_within(value, least..=i64::MAX).map(|value| value as u64);
    let engines = || integer_within(value, 1..=ENGINE_LIMIT).map(|value| value as u32);
    let set = match &*key.name {
        "memory" => at_least(0).map(|bytes| device.memory = bytes),
        "reports_memory" => boolean(value).map(|reports| device.reports_memory = reports),
        "heap" => at_least(0).map(|bytes| device.heap = bytes),
        "bandwidth" => at_least(1).map(|rate| device.bandwidth = rate),
        "link_bandwidth" => at_least(1).map(|rate| device.link_bandwidth = rate),
        "peer_bandwidth" => at_least(1).map(|rate| device.peer_bandwidth = rate),
        "launch_latency" => at_least(0).map(|time| device.launch_latency = time),
        "concurrent_kernels" => engines().map(|count| device.concurrent_kernels = count),
        "copy_engines" => engines().map(|count| device.copy_engines = count),
        "warp_size" => (at_least(1).ok().filter(|&lanes| lanes.is_power_of_two() && lanes <= 64))
            .map(|lanes| device.kernel.warp_size = lanes)
            .ok_or_else(|| "a power of two, up to 64".into()),
        other if let Ok(key) = other.parse() => at_least(1).map(|value| device.kernel.set(key, value)),
        other => {
            let help = || Some(choose_from(other, &device_keys()));
            let unknown = |_| key.span.fault(Code::Name, format!("a device has no key `{other}`"), help());
            let target_key = other.parse().map_err(unknown)?;
            let least = i64::from(target_key != TargetKey::LocalMemSize);
            integer_within(value, least..=u32::MAX.into()).map(|value| device.target.declare(target_key, value as u64))
        }
    };
    set.map_err(|wanted| value.span.fault(Code::Type, format!("`{}` must be {wanted}", key.name), None))
}

//! `device NAME { key: value, ... }`.

use super::constant::{boolean, integer_within};
use super::source::{Parsed, Span};
use super::syntax::{Expression, ExpressionKind, Identifier};
use crate::model::{Code, CostKey, DeviceSpec, KernelKey, Name, TargetKey, choose_from};
use strum::VariantNames;

/// The most kernels or copies that a device can be said to run at once.
const ENGINE_LIMIT: i64 = 1 << 20;

const MODEL_KEYS: [&str; 6] = ["like", "memory", "reports_memory", "heap", "concurrent_kernels", "copy_engines"];

/// Each preset's name, where its figures come from, and its declaration.
const PRESETS: [(&str, &str, &str); 2] = [
    ("h100", "measured on an NVIDIA H100", include_str!("../../assets/devices/h100.dag")),
    ("laptop", "an RTX 4060 Laptop GPU, from published figures", include_str!("../../assets/devices/laptop.dag")),
];

/// Where a preset's figures come from.
pub fn preset_origin(name: &str) -> &'static str {
    PRESETS.iter().find(|preset| preset.0 == name).map_or("a preset", |preset| preset.1)
}

/// Every key of a `device` block.
pub fn device_keys() -> Vec<&'static str> {
    [&MODEL_KEYS, CostKey::VARIANTS, KernelKey::VARIANTS, TargetKey::VARIANTS].concat()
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
    let like = fields.iter().find(|(key, _)| &*key.name == "like");
    let mut device = like.map_or_else(|| Ok(DeviceSpec::named("")), |(_, value)| preset(value))?;
    device.name = name.name.clone();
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

fn preset(value: &Expression) -> Parsed<DeviceSpec> {
    let name = if let ExpressionKind::Variable(name) = &value.kind { &**name } else { "" };
    let Some((name, _, text)) = PRESETS.into_iter().find(|preset| preset.0 == name) else {
        let help = choose_from(name, &PRESETS.map(|preset| preset.0));
        return Err(value.span.fault(Code::Name, "`like` needs the name of a preset", Some(help)));
    };
    let device = super::compile(text).expect("a preset is well formed").devices.remove(0);
    Ok(DeviceSpec { like: Some(name.into()), ..device })
}

fn set_key(device: &mut DeviceSpec, key: &Identifier, value: &Expression) -> Parsed<()> {
    let at_least = |least| integer_within(value, least..=i64::MAX).map(|value| value as u64);
    let engines = || integer_within(value, 1..=ENGINE_LIMIT).map(|value| value as u32);
    let set = match &*key.name {
        "like" => Ok(()),
        "memory" => at_least(0).map(|bytes| device.memory = bytes),
        "reports_memory" => boolean(value).map(|reports| device.reports_memory = reports),
        "heap" => at_least(0).map(|bytes| device.heap = bytes),
        name if let Ok(key) = name.parse::<CostKey>() => {
            at_least(key.least() as i64).map(|value| device.set_cost(key, value))
        }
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

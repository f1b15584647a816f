//! The results of a check for all sizes. The copies of a property that a loop over the processes makes are one result.

use crate::base::Span;
use crate::logic::{ANY_INDEX, Claim, Property};

/// The properties, at each size, that make up one result.
pub(super) struct Family {
    pub name: String,
    span: Span,
    /// The values of the loops in their names. One that depends on the size may be anything.
    marks: Vec<Option<String>>,
    /// The same as they are read for all sizes. Each is for any values of the loops that depend on the size.
    pub generic: Vec<Property>,
}

/// `over` and the values `t[0]` and `2`, for `over[t[0],2]`.
fn split(name: &str) -> (&str, Vec<&str>) {
    let (stem, mut marks, mut depth, mut start) = (name.split('[').next().unwrap_or(name), Vec::new(), 0, 0);
    for (place, sign) in name.char_indices() {
        depth += i32::from("[({".contains(sign));
        if depth == 1 && "[,]".contains(sign) {
            marks.extend((sign != '[').then(|| &name[start..place]));
            start = place + 1;
        }
        depth -= i32::from("])}".contains(sign));
    }
    (stem, marks)
}

impl Family {
    /// Those of the `generic` properties, in order.
    pub fn all(generic: Vec<Property>) -> Vec<Self> {
        let mut families = Vec::<Self>::new();
        for property in generic {
            let (stem, marks) = split(&property.name);
            let marks =
                Vec::from_iter(marks.into_iter().map(|mark| (!mark.contains(ANY_INDEX)).then(|| mark.to_owned())));
            match families.iter_mut().find(|family| family.is_at(&property.span) && family.marks == marks) {
                Some(family) => family.generic.push(property),
                None => {
                    let name = match Vec::from_iter(marks.iter().flatten().map(String::as_str)) {
                        fixed if fixed.len() == marks.len() => property.name.clone(),
                        fixed if fixed.is_empty() => stem.into(),
                        fixed => format!("{stem}[{}]", fixed.join(",")),
                    };
                    families.push(Self { name, span: property.span.clone(), marks, generic: vec![property] });
                }
            }
        }
        families
    }

    /// One for each statement that `properties` come from, where those cannot be read for all sizes for that `reason`.
    pub fn unread(properties: &[Property], reason: &str) -> Vec<Self> {
        let unread = |property: &Property| {
            let (stem, marks) = split(&property.name);
            let marks =
                if marks.is_empty() { String::new() } else { format!("[{}]", vec![ANY_INDEX; marks.len()].join(",")) };
            Property { name: format!("{stem}{marks}"), claim: Claim::Unsupported(reason.into()), ..property.clone() }
        };
        Self::all(properties.iter().map(unread).collect())
    }

    fn is_at(&self, Span { source, bytes }: &Span) -> bool {
        *bytes == self.span.bytes
            && (source.name(), source.text()) == (self.span.source.name(), self.span.source.text())
    }

    /// Whether it has `property`, which was read at one size.
    pub fn has(&self, property: &Property) -> bool {
        let marks = split(&property.name).1;
        let fits = |(own, mark): (&Option<String>, &&str)| own.as_ref().is_none_or(|own| own == mark);
        self.is_at(&property.span) && marks.len() == self.marks.len() && self.marks.iter().zip(&marks).all(fits)
    }

    /// The bindings of `member` that all members have.
    pub fn shared(&self, member: &Property) -> Vec<(String, String)> {
        member.bindings.iter().zip(&self.marks).filter(|(_, mark)| mark.is_some()).map(|it| it.0.clone()).collect()
    }
}

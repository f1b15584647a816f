//! Types, and the slots of their objects.

use lang_c::ast::{
    ArraySize, DeclarationSpecifier, Declarator, DeclaratorKind, DerivedDeclarator, EnumType, SpecifierQualifier,
    StructDeclaration, StructKind, StructType, TypeName, TypeOf, TypeSpecifier,
};
use lang_c::span::{Node, Span as Place};

use super::lowering::{Binding, Lowering, Record, Type};
use crate::base::{Error, Result, budget};
use crate::model::lists::program::{Layout, Slot, Sort};
use crate::solver::arithmetic::Int;

/// The most integers and pointers in one variable or cell.
const MAX_SLOTS: usize = 65_536;
/// The bytes of the name of a slot that are kept for drawings.
const MAX_PATH: usize = 100;

impl<'a> Lowering<'a> {
    /// The type that the specifiers of a declaration give.
    pub fn specified(&mut self, specifiers: &'a [Node<DeclarationSpecifier>]) -> Result<Type> {
        self.base(
            specifiers
                .iter()
                .filter_map(|it| if let DeclarationSpecifier::TypeSpecifier(it) = &it.node { Some(it) } else { None }),
        )
    }

    fn qualified(&mut self, specifiers: &'a [Node<SpecifierQualifier>]) -> Result<Type> {
        self.base(
            specifiers
                .iter()
                .filter_map(|it| if let SpecifierQualifier::TypeSpecifier(it) = &it.node { Some(it) } else { None }),
        )
    }

    pub fn named(&mut self, name: &'a Node<TypeName>) -> Result<Type> {
        let base = self.qualified(&name.node.specifiers)?;
        Ok(self.declared(base, name.node.declarator.as_ref())?.1)
    }

    fn base(&mut self, specifiers: impl Iterator<Item = &'a Node<TypeSpecifier>>) -> Result<Type> {
        let (mut sort, mut bytes) = (Sort::Integer, 4);
        for specifier in specifiers {
            match &specifier.node {
                TypeSpecifier::Int | TypeSpecifier::Signed => {}
                TypeSpecifier::Unsigned => sort = Sort::Natural,
                TypeSpecifier::Char => bytes = 1,
                TypeSpecifier::Short => bytes = 2,
                TypeSpecifier::Long => bytes = 8,
                TypeSpecifier::Bool => return Ok(Type::Integer(Sort::Boolean, 1)),
                TypeSpecifier::Void => return Ok(Type::Void),
                TypeSpecifier::Struct(record) => return self.nested(record.span, |it| it.record(record)),
                TypeSpecifier::Enum(enumeration) => return self.enumeration(&enumeration.node),
                TypeSpecifier::TypedefName(name) => {
                    let Some(Binding::Type(ty)) = self.lookup(&name.node.name) else {
                        return Ok(Type::Unsupported("a type of the compiler's own"));
                    };
                    return Ok(ty.clone());
                }
                TypeSpecifier::TypeOf(Node { node: TypeOf::Type(name), .. }) => return self.named(name),
                TypeSpecifier::TypeOf(Node { node: TypeOf::Expression(expression), .. }) => {
                    return self.type_of(expression);
                }
                TypeSpecifier::Atomic(_) => return Ok(Type::Unsupported("an atomic type")),
                _ => return Ok(Type::Unsupported("a floating-point number")),
            }
        }
        Ok(Type::Integer(sort, bytes))
    }

    fn record(&mut self, Node { node: written, span }: &'a Node<StructType>) -> Result<Type> {
        let (tag, innermost) = (written.identifier.as_ref().map(|it| it.node.name.as_str()), self.scopes.len() - 1);
        let known = tag.and_then(|tag| match written.declarations {
            Some(_) => self.scopes[innermost].tags.get(tag).filter(|&&it| self.records[it].fields.is_none()),
            None => self.scopes.iter().rev().find_map(|scope| scope.tags.get(tag)),
        });
        let is_new = known.is_none();
        let index =
            known.copied().unwrap_or_else(|| *self.local_records.entry(span.start).or_insert(self.records.len()));
        self.records.resize_with(self.records.len().max(index + 1), Record::default);
        if is_new {
            self.scopes[innermost].tags.extend(tag.map(|tag| (tag, index)));
        }
        if let Some(declarations) = &written.declarations {
            let (mut fields, mut slots) = (Vec::new(), 0usize);
            for declaration in declarations {
                let StructDeclaration::Field(Node { node: field, .. }) = &declaration.node else { continue };
                let base = self.qualified(&field.specifiers)?;
                if field.declarators.is_empty() {
                    fields.push(("", Type::Unsupported("a member with no name"), slots));
                    slots = slots.saturating_add(1);
                }
                for Node { node: member, .. } in &field.declarators {
                    let (name, ty) = match self.declared(base.clone(), member.declarator.as_ref())? {
                        (name, _) if member.bit_width.is_some() => (name, Type::Unsupported("a bit-field")),
                        (name, ty) if self.slots(&ty).is_none() => {
                            (name, Type::Unsupported("a member of no fixed size"))
                        }
                        own => own,
                    };
                    let next = slots.saturating_add(self.slots(&ty).unwrap_or(1));
                    fields.push((name.unwrap_or_default(), ty, std::mem::replace(&mut slots, next)));
                }
            }
            self.records[index] = Record { fields: Some(fields), slots };
        }
        Ok(if written.kind.node == StructKind::Union { Type::Unsupported("a union") } else { Type::Record(index) })
    }

    fn enumeration(&mut self, written: &'a EnumType) -> Result<Type> {
        let mut next = Ok(Int::ZERO);
        for Node { node: enumerator, .. } in &written.enumerators {
            let value = enumerator.expression.as_ref().map_or(next, |expression| self.constant(expression));
            next = value.clone().map(|value| value + Int::ONE);
            self.bind(&enumerator.identifier.node.name, Binding::Constant(value));
        }
        Ok(Type::INT)
    }

    /// The name that `declarator` declares, and its type.
    pub fn declared(
        &mut self,
        mut ty: Type,
        declarator: Option<&'a Node<Declarator>>,
    ) -> Result<(Option<&'a str>, Type)> {
        let Some(Node { node: Declarator { kind, derived, .. }, span }) = declarator else { return Ok((None, ty)) };
        let stars = derived.iter().take_while(|it| matches!(it.node, DerivedDeclarator::Pointer(_))).count();
        for part in derived[..stars].iter().chain(derived[stars..].iter().rev()) {
            ty = match &part.node {
                DerivedDeclarator::Pointer(_) => ty.pointer(),
                DerivedDeclarator::Array(array) => match &array.node.size {
                    ArraySize::Unknown | ArraySize::VariableUnknown => Type::Array(ty.into(), None),
                    ArraySize::VariableExpression(size) | ArraySize::StaticExpression(size) => {
                        match self.constant(size) {
                            Ok(size) if size.is_positive() => {
                                Type::Array(ty.into(), Some(size.to_usize().unwrap_or(usize::MAX)))
                            }
                            Ok(_) | Err(Error::Input(_)) => Type::Array(ty.into(), None),
                            Err(error) => return Err(error),
                        }
                    }
                },
                _ => Type::Function(ty.into()),
            };
        }
        match &kind.node {
            DeclaratorKind::Abstract => Ok((None, ty)),
            DeclaratorKind::Identifier(name) => Ok((Some(&name.node.name), ty)),
            DeclaratorKind::Declarator(inner) => self.nested(*span, |it| it.declared(ty, Some(inner))),
        }
    }

    /// How many slots an object of `ty` has, if that is fixed.
    pub fn slots(&self, ty: &Type) -> Option<usize> {
        match ty {
            Type::Integer(..) | Type::Pointer(_) | Type::Unsupported(_) => Some(1),
            Type::Array(element, length) => Some(self.slots(element)?.saturating_mul((*length)?)),
            Type::Record(index) => self.records[*index].fields.as_ref().map(|_| self.records[*index].slots.max(1)),
            Type::Void | Type::Function(_) | Type::Size(_) => None,
        }
    }

    /// The same for an object that is made at `place`.
    pub fn size(&self, ty: &Type, place: Place) -> Result<usize> {
        match (self.slots(ty), ty) {
            (_, Type::Unsupported(what)) => Err(self.outside(place, what)),
            (None, Type::Array(..)) => Err(self.outside(place, "an array of no fixed size")),
            (None, _) => Err(self.error(place, "the size of this is not known")),
            (Some(slots), _) if slots <= MAX_SLOTS => Ok(slots),
            _ => {
                Err(self
                    .error(place, format!("a variable or a cell may have at most {MAX_SLOTS} integers and pointers")))
            }
        }
    }

    /// The index of the layout of such an object.
    pub fn layout(&mut self, ty: &Type, place: Place) -> Result<usize> {
        budget::tick(20 * self.size(ty, place)?)?;
        let mut slots = Vec::new();
        self.add_slots(ty, String::new(), &mut slots);
        Ok(self.layouts.intern(Layout(slots)))
    }

    fn add_slots(&self, ty: &Type, mut path: String, slots: &mut Vec<Slot>) {
        path.truncate(path.floor_char_boundary(MAX_PATH));
        match ty {
            Type::Array(element, Some(length)) => {
                (0..*length).for_each(|at| self.add_slots(element, format!("{path}[{at}]"), slots))
            }
            Type::Record(index) if let Some(fields @ [_, ..]) = self.records[*index].fields.as_deref() => {
                fields.iter().for_each(|(name, ty, _)| self.add_slots(ty, format!("{path}.{name:.MAX_PATH$}"), slots));
            }
            Type::Integer(sort, _) => slots.push(Slot { path, sort: Some(*sort) }),
            Type::Pointer(target) if !matches!(**target, Type::Function(_)) => {
                slots.push(Slot { path, sort: Some(Sort::Pointer) })
            }
            _ => slots.push(Slot { path, sort: None }),
        }
    }
}

//! An XML document as a flat list of nodes, in document order.

use std::ops::Range;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use udfkit::prelude::*;

const MAX_DEPTH: usize = 1000;
pub(super) const ROOT: usize = 0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Root,
    Element,
    Attribute,
    Text,
    Comment,
    Instruction,
}

pub(super) struct Node {
    pub kind: Kind,
    pub parent: usize,
    /// The place after its attributes and descendants, which follow it in that order.
    pub end: usize,
    name: Range<usize>,
    value: Range<usize>,
}

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// Every name and value, end to end.
    text: String,
}

/// It quotes nothing, as the parser's own messages do: rows must stay out of logs.
enum Fault {
    Malformed,
    UnknownEntity,
    TooDeep,
}

impl Tree {
    /// A DTD is passed over, so no entity is expanded and nothing outside the text is read.
    pub fn parse(xml: &str) -> Result<Self> {
        let mut tree = Self {
            nodes: Vec::with_capacity((xml.len() / 8).min(4096) + 2),
            text: String::with_capacity(xml.len()),
        };
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().check_comments = true;
        let cause = match tree.read(&mut reader) {
            Ok(()) => return Ok(tree),
            Err(Fault::Malformed) => "is not well-formed".into(),
            Err(Fault::UnknownEntity) => "uses an entity that is not one of XML's own five".into(),
            Err(Fault::TooDeep) => format!("nests more than {MAX_DEPTH} deep"),
        };
        Err(format!("the XML {cause}, near byte {}", reader.buffer_position()).into())
    }

    fn read(&mut self, reader: &mut Reader<&[u8]>) -> Result<(), Fault> {
        self.push(Kind::Root, ROOT, "", "");
        let (mut open, mut depth, mut has_element) = (ROOT, 0, false);
        loop {
            match reader.read_event().map_err(|_| Fault::Malformed)? {
                Event::Start(_) if depth == MAX_DEPTH => return Err(Fault::TooDeep),
                Event::Start(tag) if open != ROOT || !has_element => {
                    (open, depth, has_element) = (self.push_element(open, &tag)?, depth + 1, true);
                }
                Event::End(_) if open != ROOT => {
                    self.nodes[open].end = self.nodes.len();
                    (open, depth) = (self.nodes[open].parent, depth - 1);
                }
                Event::Text(text) if open != ROOT => self.push_text(open, &text.xml10_content()),
                Event::Text(text) if text.trim_ascii().is_empty() => {}
                Event::CData(text) if open != ROOT => self.push_text(open, &text.xml10_content()),
                Event::GeneralRef(entity) if open != ROOT => self.push_entity(open, &entity)?,
                Event::Comment(text) => self.push(Kind::Comment, open, "", &text.xml10_content()),
                Event::PI(it) => {
                    self.push(Kind::Instruction, open, it.target(), it.content().trim_ascii_start())
                }
                Event::Decl(_) | Event::DocType(_) if !has_element => {}
                Event::Eof if open == ROOT && has_element => break,
                _ => return Err(Fault::Malformed),
            }
        }
        self.nodes[ROOT].end = self.nodes.len();
        Ok(())
    }

    fn push(&mut self, kind: Kind, parent: usize, name: &str, value: &str) {
        let [name, value] = [name, value].map(|part| {
            self.text.push_str(part);
            self.text.len() - part.len()..self.text.len()
        });
        self.nodes.push(Node { kind, parent, end: self.nodes.len() + 1, name, value });
    }

    fn push_element(&mut self, parent: usize, tag: &BytesStart) -> Result<usize, Fault> {
        let element = self.nodes.len();
        self.push(Kind::Element, parent, tag.name().into_inner(), "");
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|_| Fault::Malformed)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = value.map_err(|_| Fault::UnknownEntity)?;
            if attribute.key.as_namespace_binding().is_none() {
                self.push(Kind::Attribute, element, attribute.key.into_inner(), &value);
            }
        }
        Ok(element)
    }

    /// Pieces of text that meet are one node.
    fn push_text(&mut self, parent: usize, text: &str) {
        match self.nodes.last_mut() {
            Some(last) if last.kind == Kind::Text && last.parent == parent => {
                self.text.push_str(text);
                last.value.end = self.text.len();
            }
            _ if text.is_empty() => {}
            _ => self.push(Kind::Text, parent, "", text),
        }
    }

    fn push_entity(&mut self, parent: usize, entity: &BytesRef) -> Result<(), Fault> {
        match entity.resolve_char_ref().map_err(|_| Fault::Malformed)? {
            Some(character) => self.push_text(parent, character.encode_utf8(&mut [0; 4])),
            None => self.push_text(parent, resolve_xml_entity(entity).ok_or(Fault::UnknownEntity)?),
        }
        Ok(())
    }

    pub fn name(&self, node: usize) -> &str {
        &self.text[self.nodes[node].name.clone()]
    }

    /// The name without its prefix.
    pub fn local_name(&self, node: usize) -> &str {
        let name = self.name(node);
        name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
    }

    /// The root and the elements have none of their own.
    pub fn value(&self, node: usize) -> Option<&str> {
        let node = &self.nodes[node];
        (!matches!(node.kind, Kind::Root | Kind::Element)).then(|| &self.text[node.value.clone()])
    }

    pub fn attributes(&self, node: usize) -> Range<usize> {
        let inside = &self.nodes[node + 1..self.nodes[node].end];
        node + 1..node + 1 + inside.iter().take_while(|it| it.kind == Kind::Attribute).count()
    }

    /// `first` and its later siblings, in a parent that ends at `end`.
    pub fn siblings(&self, first: usize, end: usize) -> impl Iterator<Item = usize> {
        let within = move |node: usize| (node < end).then_some(node);
        std::iter::successors(within(first), move |&node| within(self.nodes[node].end))
    }

    /// The node, its parent and so on.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node != ROOT).then(|| self.nodes[node].parent))
    }
}

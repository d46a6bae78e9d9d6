//! A view's options in the file: `{"NAME": {…}}`, or just `"NAME"` for a view that has none.

use std::fmt;

use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::views::common::view::{Class, Subject};
use crate::views::tools::{TOOLS, Tool};
use crate::views::{VIEWS, class_of};
use crate::workspace::AnyOptions;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredOptions(pub AnyOptions);

impl Serialize for StoredOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write(class_of(&self.0), &self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for StoredOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameThenOptions(VIEWS.iter().collect())).map(Self)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredToolOptions(pub AnyOptions);

impl Serialize for StoredToolOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write(&Tool::holding(&self.0).class, &self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for StoredToolOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameThenOptions(TOOLS.iter().map(|tool| &tool.class).collect())).map(Self)
    }
}

fn write<S: Serializer>(class: &Class<impl Subject>, options: &AnyOptions, serializer: S) -> Result<S::Ok, S::Error> {
    if class.has_options {
        serializer.collect_map([(class.name, (class.saved)(options))])
    } else {
        serializer.serialize_str(class.name)
    }
}

/// Reads a view of one of these kinds.
struct NameThenOptions<S: Subject + 'static>(Vec<&'static Class<S>>);

impl<'de, S: Subject> Visitor<'de> for NameThenOptions<S> {
    type Value = AnyOptions;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("one kind of view, with its options")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<AnyOptions, E> {
        match self.reader_named(name)? {
            reader if reader.0.has_options => Err(E::custom(format!("the view `{name}` lacks its options"))),
            reader => reader.deserialize(().into_deserializer()),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<AnyOptions, A::Error> {
        let name: String = map.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let options = map.next_value_seed(self.reader_named(&name)?)?;
        match map.next_key::<String>()? {
            None => Ok(options),
            Some(other) => Err(de::Error::custom(format!("a view cannot be both `{name}` and `{other}`"))),
        }
    }
}

/// Reads the options of one kind of view.
struct Reader<S: Subject + 'static>(&'static Class<S>);

impl<S: Subject> NameThenOptions<S> {
    fn reader_named<E: de::Error>(&self, name: &str) -> Result<Reader<S>, E> {
        self.0.iter().copied().find(|class| class.name == name).map(Reader).ok_or_else(|| {
            let names: Vec<&str> = self.0.iter().map(|class| class.name).collect();
            E::custom(format!("unknown kind of view `{name}`, expected one of `{}`", names.join("`, `")))
        })
    }
}

impl<'de, S: Subject> DeserializeSeed<'de> for Reader<S> {
    type Value = AnyOptions;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<AnyOptions, D::Error> {
        (self.0.read)(&mut <dyn erased_serde::Deserializer>::erase(deserializer)).map_err(de::Error::custom)
    }
}

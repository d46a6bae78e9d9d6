//! A view's options in the file: `{"NAME": {…}}`, or just `"NAME"` for a view that has none.

use std::fmt;

use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::views::common::view::Class;
use crate::views::{VIEWS, class_of};
use crate::workspace::AnyOptions;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredOptions(pub AnyOptions);

impl Serialize for StoredOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let class = class_of(&self.0);
        if class.has_options {
            serializer.collect_map([(class.name, (class.saved)(&self.0))])
        } else {
            serializer.serialize_str(class.name)
        }
    }
}

impl<'de> Deserialize<'de> for StoredOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameThenOptions).map(Self)
    }
}

struct NameThenOptions;

impl<'de> Visitor<'de> for NameThenOptions {
    type Value = AnyOptions;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("one kind of view, with its options")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<AnyOptions, E> {
        match Reader::named(name)? {
            reader if reader.0.has_options => Err(E::custom(format!("the view `{name}` lacks its options"))),
            reader => reader.deserialize(().into_deserializer()),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<AnyOptions, A::Error> {
        let name: String = map.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let options = map.next_value_seed(Reader::named(&name)?)?;
        match map.next_key::<String>()? {
            None => Ok(options),
            Some(other) => Err(de::Error::custom(format!("a view cannot be both `{name}` and `{other}`"))),
        }
    }
}

/// Reads the options of one kind of view.
struct Reader(&'static Class);

impl Reader {
    fn named<E: de::Error>(name: &str) -> Result<Self, E> {
        VIEWS.iter().find(|class| class.name == name).map(Self).ok_or_else(|| {
            let names: Vec<&str> = VIEWS.iter().map(|class| class.name).collect();
            E::custom(format!("unknown kind of view `{name}`, expected one of `{}`", names.join("`, `")))
        })
    }
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = AnyOptions;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<AnyOptions, D::Error> {
        (self.0.read)(&mut <dyn erased_serde::Deserializer>::erase(deserializer)).map_err(de::Error::custom)
    }
}

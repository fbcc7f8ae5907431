//! The side table in which features keep their own data about a case, a job or a run.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

/// At most one value of each type.
///
/// In JSON it is the fields of the values that are stored, which stand beside those of its owner.
#[derive(Clone, Default)]
pub struct Extras(Vec<Extra>);

#[derive(Clone)]
struct Extra {
    value: Arc<dyn Any + Send + Sync>,
    /// Absent if it is not stored.
    to_json: Option<fn(&dyn Any) -> Value>,
}

/// The fields that were read from JSON, until their features have made values of them.
#[derive(Clone)]
struct Unread(Map<String, Value>);

impl Extras {
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|extra| extra.value.downcast_ref())
    }

    pub fn set<T: Any + Send + Sync>(&mut self, value: T) {
        self.put(value, None);
    }

    /// Like [`Self::set`], for a struct whose fields go into the JSON summary.
    pub fn store<T: Any + Send + Sync + Serialize>(&mut self, value: T) {
        self.put(
            value,
            Some(|any| serde_json::to_value(any.downcast_ref::<T>()).unwrap_or_default()),
        );
    }

    pub fn take<T: Any + Send + Sync + Clone>(&mut self) -> Option<T> {
        let place = self.0.iter().position(|extra| extra.value.is::<T>())?;
        self.0.remove(place).value.downcast().ok().map(Arc::unwrap_or_clone)
    }

    /// Stores the value that the fields from JSON make, unless there is one already. Its fields need defaults.
    pub fn read<T: Any + Send + Sync + Serialize + DeserializeOwned>(
        &mut self,
    ) -> serde_json::Result<()> {
        if self.get::<T>().is_some() {
            return Ok(());
        }
        let nothing = Map::new();
        let value = T::deserialize(self.get::<Unread>().map_or(&nothing, |unread| &unread.0))?;
        self.store(value);
        Ok(())
    }

    /// The same, for a value that is there only if this field is.
    pub fn read_if<T: Any + Send + Sync + Serialize + DeserializeOwned>(
        &mut self,
        field: &str,
    ) -> serde_json::Result<()> {
        let found = self.get::<Unread>().and_then(|unread| unread.0.get(field));
        if found.is_some_and(|value| !value.is_null()) { self.read::<T>() } else { Ok(()) }
    }

    /// Forgets the fields from JSON, and names one that says something which no value has taken.
    pub fn finish_reading(&mut self) -> Option<String> {
        let Unread(fields) = self.take()?;
        let is_blank =
            |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        let taken = self.fields();
        let mut said = fields.into_iter().filter(|(_, value)| !is_blank(value));
        said.find(|(name, _)| !taken.contains_key(name)).map(|(name, _)| name)
    }

    pub fn forget_unread(&mut self) {
        self.take::<Unread>();
    }

    fn put<T: Any + Send + Sync>(&mut self, value: T, to_json: Option<fn(&dyn Any) -> Value>) {
        self.0.retain(|extra| !extra.value.is::<T>());
        self.0.reserve_exact(1);
        self.0.push(Extra { value: Arc::new(value), to_json });
    }

    fn fields(&self) -> Map<String, Value> {
        let mut fields = Map::new();
        for Extra { value, to_json } in &self.0 {
            if let Some(Value::Object(more)) = to_json.map(|to_json| to_json(&**value)) {
                fields.extend(more);
            }
        }
        fields
    }
}

impl Serialize for Extras {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields())
    }
}

impl<'de> Deserialize<'de> for Extras {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Map::deserialize(deserializer)?;
        let mut extras = Self::default();
        if !fields.is_empty() {
            extras.set(Unread(fields));
        }
        Ok(extras)
    }
}

impl fmt::Debug for Extras {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.fields().fmt(f)
    }
}

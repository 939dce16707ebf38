//! TASM's objects: a structure that inherits from another, with a table of virtual methods.
//!
//! As in TASM, the table is a structure `@Table_name`, its one copy is at `@TableAddr_name`, and an
//! object points at it with its field `@Mptr_name`.

use std::rc::Rc;

use crate::masm::expression::MasmType;
use crate::masm::text::{Keyword, Passage, Scanner};
use crate::masm::translator::{Attempt, Translator, expect_name, expect_sign, expected, refusal};

#[derive(Clone, Default)]
pub(crate) struct ObjectType {
    name: String,
    methods: Vec<Method>,
    /// The field that points at the table. A descendant has its ancestor's.
    table_pointer: Option<String>,
    is_far: bool,
}

#[derive(Clone)]
struct Method {
    name: Passage,
    procedure: Passage,
    is_virtual: bool,
    is_far: bool,
}

impl ObjectType {
    fn method(&self, name: &[u8]) -> Option<usize> {
        self.methods.iter().position(|method| method.name.bytes().eq_ignore_ascii_case(name))
    }
}

impl Translator<'_, '_> {
    /// Takes what may follow `STRUC` in TASM: modifiers, a parent, and `METHOD` with its list.
    /// The structure is yet to be opened.
    pub(super) fn object_heading<'t>(
        &mut self,
        name: &Scanner,
        line: &mut Scanner<'t>,
    ) -> Attempt<Option<Scanner<'t>>> {
        let mut is_far = None;
        while matches!(line.keyword(), Some(Keyword::Global | Keyword::Near | Keyword::Far)) {
            let word = line.take().keyword();
            is_far =
                is_far.or((word != Some(Keyword::Global)).then_some(word == Some(Keyword::Far)));
        }
        let parent = self.named_type(line).and_then(MasmType::structure).map(|_| line.take());
        let inherited =
            parent.map(|parent| self.key(&parent)).and_then(|key| self.objects.get(&key));
        let mut object = inherited.map(|own| ObjectType::clone(own)).unwrap_or_default();
        if line.eat_word("method") {
            let is_braced = line.eat(b'{');
            self.each_item(line, |this, line| this.method(&mut object, line))?;
            if is_braced {
                expect_sign(line, b'}')?;
            }
        }
        if object.methods.is_empty() {
            return Ok(parent);
        }
        let has_far_data = self.modes.model.unwrap_or_default().has_far_data();
        (object.name, object.is_far) =
            (name.text(), is_far.unwrap_or(object.is_far || has_far_data));
        self.declare_table(&object)?;
        let key = self.key(name);
        self.objects.insert(key, Rc::new(object));
        self.latest_object = Some(key);
        Ok(parent)
    }

    /// `[VIRTUAL] name:type = procedure`.
    fn method(&mut self, object: &mut ObjectType, line: &mut Scanner) -> Attempt {
        if line.is(b'}') {
            return Ok(());
        }
        let is_virtual = line.peek().is_name() && line.eat_word("virtual");
        let name = expect_name(line, "a method's name")?;
        let kind = if line.eat(b':') { self.type_expression(line)? } else { MasmType::WORD };
        expect_sign(line, b'=')?;
        let procedure = expect_name(line, "a procedure's name")?;
        let [name, procedure] = [name, procedure].map(|word| word.passage.slice(word.span()));
        self.asm.spend(object.methods.len())?;
        let index = object.method(name.bytes());
        let method = Method { name, procedure, is_virtual, is_far: kind.size > 2 };
        match index {
            Some(index) => object.methods[index] = method,
            None => object.methods.push(method),
        }
        Ok(())
    }

    fn declare_table(&mut self, object: &ObjectType) -> Attempt {
        self.asm.hold(object.methods.len() * size_of::<Method>())?;
        self.generate_statement(&format!("struc @Table_{}", object.name), &[])?;
        for method in object.methods.iter().filter(|method| method.is_virtual) {
            let template = if method.is_far { "{} dd {}" } else { "{} dw {}" };
            let outcome = self.generate_statement(template, &[&method.name, &method.procedure]);
            self.recover(outcome)?;
        }
        self.end_structure()?;
        self.generate_statement(&format!("global @TableAddr_{0}:@Table_{0}", object.name), &[])
    }

    fn latest_object(&self) -> Attempt<Rc<ObjectType>> {
        let object = self.latest_object.and_then(|key| self.objects.get(&key)).cloned();
        object.ok_or_else(|| {
            refusal(self.at, "no object has been declared", "declare one with `struc` and `method`")
        })
    }

    /// `TBLPTR`, which the end of an object with virtual methods implies.
    pub(crate) fn table_pointer(&mut self) -> Attempt {
        let mut object = ObjectType::clone(&*self.latest_object()?);
        if object.table_pointer.is_some() || !object.methods.iter().any(|method| method.is_virtual)
        {
            return Ok(());
        }
        let (name, size) = (object.name.clone(), if object.is_far { "dd" } else { "dw" });
        object.table_pointer = Some(format!("@Mptr_{name}"));
        self.objects.extend(self.latest_object.zip(Some(Rc::new(object))));
        self.generate_statement(&format!("@Mptr_{name} {size} @TableAddr_{name}"), &[])
    }

    /// `TBLINST`.
    pub(crate) fn table_instance(&mut self) -> Attempt {
        let object = self.latest_object()?;
        self.generate_statement(&format!("@TableAddr_{0} @Table_{0} <>", object.name), &[])
    }

    /// `TBLINIT`: points an instance at the latest object's table.
    pub(crate) fn initialise_table(&mut self, line: &mut Scanner) -> Attempt {
        let (object, instance) = (self.latest_object()?, line.take_rest());
        let Some(pointer) = &object.table_pointer else { return Ok(()) };
        let (field, table) =
            (format!("word ptr [{{}}].{pointer}"), format!("@TableAddr_{}", object.name));
        self.generate(&format!("mov {field}, offset {table}"), &[&instance])?;
        if object.is_far {
            self.generate(&format!("mov {field} + 2, seg {table}"), &[&instance])
        } else {
            Ok(())
        }
    }

    pub(crate) fn object_name(&self) -> Option<String> {
        self.latest_object().ok().map(|object| object.name.clone())
    }

    /// For `CALL instance METHOD object:name USES registers`: loads the table's address if the method
    /// is virtual, and gives the operand to call.
    pub(crate) fn method_target(
        &mut self,
        instance: &Passage,
        line: &mut Scanner,
    ) -> Attempt<Passage> {
        let owner = expect_name(line, "an object's name")?;
        expect_sign(line, b':')?;
        let (name, key) = (expect_name(line, "a method's name")?, self.key(&owner));
        let object = self.objects.get(&key).cloned().unwrap_or_default();
        let unknown = || expected(&name, "one of the object's methods", "check its spelling");
        let method = &object.methods[object.method(name.bytes()).ok_or_else(unknown)?];
        let (mut segment, mut offset) = ("es", "bx");
        if line.eat_word("uses") {
            if line.peek().is(b':') {
                segment = line.take().register().map_or(segment, |register| register.name());
                line.advance();
            }
            offset = line.take().register().map_or(offset, |register| register.name());
        }
        let Some(pointer) = object.table_pointer.as_ref().filter(|_| method.is_virtual) else {
            return Ok(method.procedure.clone());
        };
        let load = if object.is_far { format!("l{segment}") } else { "mov".into() };
        self.generate(
            &format!("{load} {offset}, [({} ptr {{}}).{pointer}]", object.name),
            &[instance],
        )?;
        let prefix = if object.is_far { format!("{segment}:") } else { String::new() };
        Ok(self.made(&format!("[(@Table_{} ptr {prefix}{offset}).{}]", object.name, name.text())))
    }

    /// `@Table_object | name`: a method's procedure.
    pub(crate) fn table_member(&mut self, table: &Scanner, name: &Scanner) -> Option<Passage> {
        let object = table.bytes().to_ascii_lowercase().strip_prefix(b"@table_")?.to_vec();
        let object = self.objects.get(&self.asm.atoms.intern(&object))?;
        Some(object.methods[object.method(name.bytes())?].procedure.clone())
    }
}

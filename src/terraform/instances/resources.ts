import {
  type Context,
  EPHEMERAL,
  errorAt,
  fromEngine,
  type HclValue,
  locationOf,
  referencesOf,
  type Step,
  withMarks,
} from "../../hcl/index.ts";
import type { ComputeContext, ComputedExpression } from "../../program/computed.ts";
import type { Declaration, ObjectDeclaration } from "../../program/declarations.ts";
import type { Evaluated } from "../../program/evaluate.ts";
import type { Reference } from "../../program/expression.ts";
import { isWithin, overlaps } from "../../values/path.ts";
import { suggestion } from "../../values/problem.ts";
import { remembered } from "../../values/remembered.ts";
import { type Block, blockType } from "../../values/schema.ts";
import { fieldPatterns, type Secrets } from "../../values/secrets.ts";
import { keyText } from "../addresses.ts";
import { type EvaluatedBody, evaluateBody } from "../bodies/evaluate.ts";
import { type BodyTemplate, partAt, templateOf } from "../bodies/template.ts";
import type { ResourceBlock } from "../config/model.ts";
import { blockAddress } from "../config/resources.ts";
import { sourceOf } from "../requirements.ts";
import { referencesInConditions, requireConditions } from "./conditions.ts";
import { lifecycleOf, lifecycleReferences } from "./lifecycle.ts";
import type { ModuleInstance } from "./module-instance.ts";
import { type Named, Node, once, referenceTo, Typed, withValue } from "./nodes.ts";
import { type Instance, Repeated } from "./repetition.ts";

const KIND_NAMES = { resource: "resource type", data: "data source", ephemeral: "ephemeral type" };

const sensitivePatterns = remembered(
  (block: Block): Secrets => fieldPatterns(block, (field) => field.sensitive === true),
);

/** A `resource`, `data` or `ephemeral` block in one instance of a module. */
export class ResourceInstances implements Named {
  readonly schema: Block;
  readonly repeated: Repeated<ObjectDeclaration>;
  readonly declaration: Declaration;
  readonly #template: BodyTemplate;
  /** Absent when references can go straight to the only instance. */
  readonly #node?: Node;
  /** The arguments of each instance, as they were last evaluated. */
  readonly #bodies = new Map<Declaration, EvaluatedBody>();
  readonly #values = new WeakMap<Evaluated, HclValue>();

  constructor(
    readonly module: ModuleInstance,
    readonly block: ResourceBlock,
    batch: Declaration[],
  ) {
    this.schema = schemaOf(module, block);
    this.#template = templateOf(block.body, this.schema);
    const keyReferences = block.provider.key && referencesOf(block.provider.key);
    const create = (instance: Instance, into: Declaration[], context?: Context) => {
      const declaration = this.#declare(instance, context);
      into.push(declaration);
      return declaration;
    };
    this.repeated = new Repeated({ module, block, name: blockAddress(block), keyReferences, create }, batch);
    const [only] = this.objects;
    const isPlain = only && !this.repeated.node && block.postconditions.length === 0 && block.kind !== "ephemeral";
    this.#node = isPlain ? undefined : this.#collection();
    this.declaration = this.#node ?? (only as ObjectDeclaration);
    if (this.#node) batch.push(this.#node);
    // Mistakes in the block are found even when there is no instance.
    module.runtime.checkLater(() => [this.#argumentNeeds(), this.#otherNeeds()]);
  }

  get objects(): ObjectDeclaration[] {
    return this.repeated.members.map(({ member }) => member);
  }

  read(context: ComputeContext): HclValue {
    return this.#node?.read(context) ?? this.#collect(context);
  }

  behind(attribute = "id"): Reference[] {
    return this.objects.map((target) => ({ kind: "reference", target, path: [attribute] }));
  }

  checkSteps([first, second]: readonly Step[]): void {
    const { repetition, type } = this.block;
    const isKeyed = repetition !== undefined && repetition.kind !== "enabled";
    if (repetition?.kind === "count" && first?.kind === "attribute")
      throw errorAt(
        first.range,
        `${blockAddress(this.block)} has "count", so name an instance first, as in [0] or [*].`,
      );
    const step = isKeyed ? second : first;
    const { fields } = this.schema;
    if (step?.kind === "attribute" && !Object.hasOwn(fields, step.name))
      throw errorAt(
        step.range,
        `${type} has no attribute "${step.name}".${suggestion(step.name, Object.keys(fields))}`,
      );
  }

  /** An object as expressions see it: what the provider holds, with the marks of its schema and its arguments. */
  objectValue(declaration: ObjectDeclaration, evaluated: Evaluated): HclValue {
    if (evaluated instanceof Typed) return evaluated.hcl;
    const known = this.#values.get(evaluated);
    if (known) return known;
    const { attributes = evaluated.value, secrets } = evaluated;
    const marked = [...sensitivePatterns(this.schema), ...(this.#bodies.get(declaration)?.sensitive ?? secrets)];
    const value = fromEngine(attributes, blockType(this.schema), marked);
    if (declaration.kind === "ephemeral") return withMarks(value, EPHEMERAL);
    // The engine also hides a provider's copies of a secret. As marks, those would break valid configurations.
    const copies = secrets.filter((pattern) => !marked.some((own) => isWithin(pattern, own)));
    this.module.runtime.program.exposedSecrets.add(attributes, copies);
    this.#values.set(evaluated, value);
    return value;
  }

  /** A context in which `self` is this instance. So is the block's own name, if it has only the one. */
  contextWithSelf(instance: Instance, self: HclValue, context: ComputeContext, site: string): Context {
    const inner = this.block.repetition ? context : withValue(context, this.declaration, self);
    return this.module.names.contextFor(inner, site, { ...instance.bound(context), self });
  }

  #collect({ lookup }: ComputeContext): HclValue {
    return this.repeated.collect((object) => this.objectValue(object, lookup(object, [])));
  }

  readonly #argumentNeeds = once(() => {
    const references = [...this.#template.references, ...referencesInConditions(this.block.preconditions)];
    return this.module.names.needsOf(references).map(referenceTo);
  });

  readonly #otherNeeds = once(() => {
    const { names, after } = this.module;
    const others = names.needsOf(lifecycleReferences(this)).filter((need) => need !== this.declaration);
    return [...after, ...this.repeated.inputs, ...names.needsOf(this.block.dependsOn), ...others];
  });

  /** Whatever refers to the block waits for its postconditions too. */
  #collection(): Node {
    const { module, block, repeated } = this;
    const { postconditions } = block;
    const references = referencesInConditions(postconditions);
    return new Node({
      address: `${module.addressOf(blockAddress(block))}[all]`,
      range: block.range,
      inputs: () => [...repeated.inputs, ...module.names.needsOf(references).filter((need) => need !== this.#node)],
      needs: () => this.objects,
      behind: () => this.behind(),
      value: async (context) => {
        for (const { instance, member } of postconditions.length > 0 ? repeated.members : []) {
          const self = this.objectValue(member, context.lookup(member, []));
          const inner = this.contextWithSelf(instance, self, context, `${member.address} postcondition`);
          await requireConditions(postconditions, inner, "A postcondition failed", member.address);
        }
        return this.#collect(context);
      },
    });
  }

  #declare(instance: Instance, context?: Context): ObjectDeclaration {
    const { module, block } = this;
    const { addresses } = module.runtime;
    const dependencies = this.#otherNeeds;
    const lifecycle = once(() => lifecycleOf(this, instance, declaration));
    const declaration: ObjectDeclaration = {
      kind: block.kind,
      type: block.type,
      name: block.name + keyText(instance.key),
      scopes: addresses.scopesOf(module.path),
      address: addresses.format(instance.path),
      site: { location: locationOf(block.range) },
      provider: module.providers.declarationOf(block.provider, context),
      args: this.#arguments(instance, () => declaration),
      get dependsOn() {
        return dependencies();
      },
      get lifecycle() {
        return lifecycle();
      },
      readsAfter: block.kind === "data" ? () => this.#awaited() : undefined,
    };
    return declaration;
  }

  #arguments(instance: Instance, declared: () => ObjectDeclaration): ComputedExpression {
    const { names } = this.module;
    const needs = this.#argumentNeeds;
    return {
      kind: "computed",
      get references() {
        return needs();
      },
      compute: async (computing) => {
        const context = names.contextFor(computing, declared().address, instance.bound(computing));
        await requireConditions(this.block.preconditions, context, "A precondition failed");
        const body = await evaluateBody(this.#template, context, this.block.kind !== "ephemeral");
        this.#bodies.set(declared(), body);
        return { value: body.value, secrets: [...body.sensitive, ...body.ephemeral] };
      },
      sourceAt: (path) => {
        const part = partAt(this.#template, path);
        if (!part) return undefined;
        const usesEach = part.references.some(({ root }) => root === "each");
        return {
          location: part.range && locationOf(part.range),
          references: [...names.behind(part.references), ...((usesEach && instance.decidedBy?.behind()) || [])],
          isEphemeral: this.#bodies.get(declared())?.ephemeral.some((pattern) => overlaps(path, pattern)) === true,
        };
      },
    };
  }

  /**
   * As in Terraform, a data source waits for what `depends_on` names and for the resources that it names itself.
   * One with conditions waits for all that it needs.
   */
  #awaited(): Declaration[] {
    const { module, block } = this;
    const isChecked = block.isInCheck || block.preconditions.length + block.postconditions.length > 0;
    const direct = module.names.targetsOf(this.#template.references).flatMap(({ name }) => {
      const target = module.resources.get(name);
      return target?.block.kind === "resource" ? target.objects : [];
    });
    const indirect = isChecked ? this.#argumentNeeds().map(({ target }) => target) : [];
    return [...module.caller.dependencies(), ...module.names.needsOf(block.dependsOn), ...direct, ...indirect];
  }
}

function schemaOf({ runtime, tree }: ModuleInstance, { kind, type, provider, range }: ResourceBlock): Block {
  const source = sourceOf(tree.config, provider.name);
  const schemas = runtime.schemasOf(source);
  const schema = schemas.get(kind, type);
  if (schema) return schema.block;
  const other = (["resource", "data", "ephemeral"] as const).find((each) => schemas.get(each, type));
  const hint = other ? ` It belongs in a "${other}" block.` : suggestion(type, schemas.names(kind));
  throw errorAt(range, `${source} has no ${KIND_NAMES[kind]} "${type}".${hint}`);
}

import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Entry, type Intent, objectKey, type ResourceRecord, type State } from "../model.ts";
import { type Checkout, isOnThisMachine, isSameFolder, isSameProject, nameOf } from "./checkout.ts";
import type { Doubt } from "./copies.ts";

const CHECKOUTS_KEPT = 20;

/** A project that has applied to a state. There is one, unless another was pointed at the same store by mistake. */
export interface Project {
  /** Absent for the first, which owns whatever names no other. */
  readonly id?: string;
  /** The newest first. */
  readonly checkouts: readonly Checkout[];
  readonly takenOver?: TakenOver;
  readonly otherStates?: readonly OtherState[];
}

/** The Terraform state that a project took its objects from, as it was then. */
export interface TakenOver {
  readonly lineage: string;
  readonly serial: number;
}

export function takenOverIn({ projects }: Pick<State, "projects">): TakenOver | undefined {
  return projects?.find(({ takenOver }) => takenOver)?.takenOver;
}

/** The Terraform configuration that became the program. */
export interface Translated {
  readonly folder: string;
  /** Each has a keyed digest of what Terraform read by itself at the import, or "". */
  readonly variables: Readonly<Record<string, string>>;
  /** Parameters whose defaults are another stack's, and that this one's import was given for that run only. */
  readonly required: readonly string[];
}

/** Another tool's state that objects were imported from or exported to, as it was then. */
export interface OtherState extends TakenOver {
  readonly event: "import" | "export";
  /** From the program's folder: the configuration whose backend holds it. */
  readonly folder?: string;
  /** From the program's folder, if no backend is known to hold it. */
  readonly file?: string;
  /** The keys of the objects that were imported. */
  readonly objects?: readonly string[];
  readonly translated?: Translated;
  /** Of the objects that were exported. */
  readonly digest?: string;
}

export function otherStatesIn({ projects = [] }: Pick<State, "projects">): OtherState[] {
  return projects.flatMap(({ otherStates = [] }) => otherStates);
}

/** Stores something with the checkout's own project. */
export function withNotes(identity: Identity, notes: Pick<Project, "takenOver" | "otherStates">): Identity {
  // As it will read back from the store, with no undefined members.
  const noted = (project: Project): Project => JSON.parse(JSON.stringify({ ...project, ...notes }));
  const projects = identity.projects.map((project) => (project.id === identity.id ? noted(project) : project));
  return { ...identity, projects, isNews: true };
}

/** It takes the place of the last note of the same state. */
export function withOtherState(identity: Identity, other: OtherState): Identity {
  const { otherStates = [] } = identity.projects.find(({ id }) => id === identity.id) ?? {};
  const rest = otherStates.filter(({ lineage, event }) => lineage !== other.lineage || event !== other.event);
  return withNotes(identity, { otherStates: [...rest, other] });
}

/** Which of a state's projects a checkout holds. */
export interface Identity {
  readonly id?: string;
  /** The state's projects, with this checkout among them. */
  readonly projects: readonly Project[];
  /** Only its program showed whose it is, so this is worth storing even if nothing else changes. */
  readonly isNews?: boolean;
  /** Why it may be a copy. If its program bears that out, it is a project of its own. */
  readonly doubt?: Doubt;
}

type Owned = ResourceRecord | Intent;
type Objects = Pick<State, "resources" | "pending" | "projects">;

/** A record or a pending write, which may be sealed. */
export type Held = Pick<Owned, "address" | "project">;

export interface Holdings extends Pick<State, "projects"> {
  readonly resources: ReadonlyMap<string, Held>;
  readonly pending: ReadonlyMap<string, Held>;
}

/** What a command is about to do to a state. */
export interface Purpose {
  /** For each resource of the program, its address and any that it was moved from. Absent if there is none to run. */
  readonly declared?: readonly (readonly string[])[];
  /** The addresses whose objects would get another name. */
  readonly renamed?: readonly string[];
  /** It takes objects away whatever the program declares: it replaces them, destroys them, or edits the state. */
  readonly removes?: boolean;
}

export interface Applicant extends Purpose {
  readonly checkout: Checkout;
  /** The state lies in this checkout, and in none of those given. */
  isSoleHolder(others: readonly Checkout[]): boolean;
  doubtAbout(project: Project): Promise<Doubt | undefined>;
}

export async function identify(state: Holdings, applicant: Applicant): Promise<Identity> {
  const { checkout, declared, isSoleHolder } = applicant;
  const { projects = [{ checkouts: [] }] } = state;
  const joining = (project: Project, more?: Partial<Identity>): Identity => ({
    id: project.id,
    projects: projects.map((each) => (each === project ? withCheckout(each, checkout) : each)),
    ...more,
  });
  const [first] = projects;
  const elsewhere = first?.checkouts.filter((other) => !isSameFolder(other, checkout)) ?? [];
  if (first && projects.length === 1 && isSoleHolder(elsewhere)) return joining(first);

  const objects = ownedObjects(state);
  const heldBy = (project: Project) =>
    new Set(objects.filter((object) => object.project === project.id).map(({ address }) => address));
  const verdicts = (project: Project) => project.checkouts.map((other) => isSameProject(other, checkout));
  // A copy that has become a project of its own still has the original's repository.
  const known = projects.filter((project) => verdicts(project).includes(true));
  const recognised =
    known.find(({ checkouts }) => checkouts.some((other) => isSameFolder(other, checkout))) ??
    known.find((project) => keptOf(heldBy(project), declared).length > 0) ??
    known[0];
  if (!recognised && objects.length === 0 && !applicant.removes)
    return { projects: [withCheckout(successorOf(state, []), checkout)] };
  const fits = (each: Project) => objects.length === 0 || isProgramOf(each, heldBy(each), declared);
  const project = recognised ?? projects.find((each) => !verdicts(each).includes(false) && fits(each));
  const doubt = project && !checkout.hasClaimed ? await applicant.doubtAbout(project) : undefined;
  if (project && !(doubt && isBorneOut(doubt, heldBy(project), applicant)))
    return joining(project, { isNews: !recognised, doubt });

  const id = randomBytes(4).toString("hex");
  const others = projects.map((each) =>
    each === project ? { ...each, checkouts: each.checkouts.filter((other) => !isSameFolder(other, checkout)) } : each,
  );
  return { id, projects: [...others, withCheckout({ id, checkouts: [] }, checkout)], doubt };
}

/** The more that speaks for a copy, the less its program may do to the original's objects. */
function isBorneOut({ kind }: Doubt, held: ReadonlySet<string>, { declared, renamed = [], removes }: Purpose): boolean {
  const kept = keptOf(held, declared);
  const changingName = new Set(renamed.filter((address) => held.has(address)));
  const isAllNew = held.size > 0 && Boolean(declared?.length) && kept.every((address) => changingName.has(address));
  if (kind === "edited") return isAllNew;
  if (kind === "copy") return isAllNew || changingName.size > 0;
  return removes === true || changingName.size > 0 || kept.length < held.size;
}

function keptOf(held: ReadonlySet<string>, declared: Purpose["declared"] = []): string[] {
  return declared.flatMap((addresses) => addresses.find((address) => held.has(address)) ?? []);
}

/** Makes one project of them all, with this checkout in it. */
export function claim(state: Objects, checkout: Checkout): Identity {
  const checkouts = state.projects?.flatMap((project) => project.checkouts) ?? [];
  const project = withCheckout(successorOf(state, checkouts), { ...checkout, hasClaimed: true });
  return { projects: [project], isNews: true };
}

/** The one project that takes the place of all of a state's. */
function successorOf(state: Holdings, checkouts: readonly Checkout[]): Project {
  const takenOver = takenOverIn(state);
  const otherStates = otherStatesIn(state);
  return { checkouts, ...(takenOver && { takenOver }), ...(otherStates.length > 0 && { otherStates }) };
}

export function ownedObjects<R extends Held, I extends Held>(state: {
  readonly resources: ReadonlyMap<string, R>;
  readonly pending: ReadonlyMap<string, I>;
}): (R | I)[] {
  return [...state.resources.values(), ...state.pending.values()];
}

/** The newest checkout that its project has applied from, if that is known. */
export function checkoutOf({ projects }: Holdings, { project }: Pick<Held, "project">): Checkout | undefined {
  return projects?.find(({ id }) => id === project)?.checkouts[0];
}

export function describeOwner(state: Holdings, object: Pick<Held, "project">): string {
  const checkout = checkoutOf(state, object);
  return checkout ? `another project (${nameOf(checkout)})` : "what seems to be another project";
}

/** An address stays with its owner, and a new one goes to whoever is writing. */
export function withOwners(entries: readonly Entry[], state: Objects, writer?: Identity): readonly Entry[] {
  if ((state.projects?.length ?? 0) < 2) return entries;
  return entries.map((entry) => {
    const object = entry.op === "put" ? entry.record : entry.op === "begin" ? entry.intent : undefined;
    if (!object || object.project !== undefined) return entry;
    const { resources, pending } = state;
    const earlier = resources.get(objectKey(object)) ?? resources.get(object.address) ?? pending.get(object.address);
    return entryOf({ ...object, project: earlier ? earlier.project : writer?.id });
  });
}

/**
 * For a checkout that nothing else places, such as a copy without `.git`. A program is a project's if it only adds to
 * what the project has, or only drops from it. One that does both may be a new project that began as a copy, so it must
 * keep more than it drops, and the project must not still be in another folder of this machine.
 */
function isProgramOf(project: Project, held: ReadonlySet<string>, declared: Purpose["declared"]): boolean {
  if (!declared) return !project.checkouts.some(isOnThisMachine);
  const kept = keptOf(held, declared).length;
  const [dropped, added] = [held.size - kept, declared.length - kept];
  if (kept === 0) return false;
  return added === 0 || dropped === 0 || (kept > dropped && !project.checkouts.some(isOnThisMachine));
}

/**
 * CI runs on a new machine each time, so a checkout takes the place of any that git shows to be the same, unless that is
 * still there: this one may be a copy of it.
 */
function withCheckout(project: Project, checkout: Checkout): Project {
  // As it will read back from the store, with no undefined members.
  const stored: Checkout = JSON.parse(JSON.stringify(checkout));
  const isSame = (other: Checkout) =>
    stored.git?.origin !== undefined &&
    isDeepStrictEqual(other.git, stored.git) &&
    !other.hasClaimed &&
    !isOnThisMachine(other);
  if (project.checkouts.some((other) => isDeepStrictEqual(other, stored))) return project;
  // It keeps its place, which says who came first.
  if (project.checkouts.some((other) => isSameFolder(other, stored)))
    return { ...project, checkouts: project.checkouts.map((other) => (isSameFolder(other, stored) ? stored : other)) };
  const others = project.checkouts.filter((other) => !isSame(other));
  return { ...project, checkouts: [stored, ...others].slice(0, CHECKOUTS_KEPT) };
}

function entryOf(object: Owned): Entry {
  return "action" in object ? { op: "begin", intent: object } : { op: "put", record: object };
}

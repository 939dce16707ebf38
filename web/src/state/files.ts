// Changes to the open project's files. Each that would lose one can be undone.

import { errands, type Line, type ProjectFile } from "../engine/thread";
import { tell } from "./notices";
import { adjust, breakpoints, edit, editProject, keep, opening, project, work } from "./workspace";

/** Of the files that were taken out before the latest change. */
export const KEPT_REMOVED = 30;

export function findFile(name: string): ProjectFile | undefined {
  return project.peek().files.find((file) => file.name.toLowerCase() === name.toLowerCase());
}

export function setText(name: string, text: string): void {
  editProject({ files: project.peek().files.map((file) => (file.name === name ? { ...file, text } : file)) });
}

export function setBreakpoints(file: string, lines: number[]): void {
  const old = breakpoints.peek();
  const others = old.filter((point) => point.file !== file);
  if (lines.join() === old.flatMap((point) => (point.file === file ? point.line : [])).join()) return;
  adjust({ breakpoints: [...others, ...lines.map((line): Line => ({ file, line }))] });
  if (work.peek().revision > 0) keep();
}

function checked(typed: string, own?: ProjectFile): string {
  const name = typed.trim().replaceAll("\\", "/");
  if (name.split("/").some((part) => part === "" || part.startsWith(".")) || /[:*?"<>|\p{Cc}]/u.test(name)) {
    throw new Error("write a name such as main.asm or lib/io.inc");
  }
  const clash = project.peek().files.find((file) => {
    const [one, other] = [`${file.name.toLowerCase()}/`, `${name.toLowerCase()}/`];
    return file !== own && (one.startsWith(other) || other.startsWith(one));
  });
  if (clash) throw new Error(`the project has ${clash.name} already; choose another name`);
  return name;
}

export function extensionOf(name: string): string {
  return /\.[^./]*$/.exec(name)?.[0] ?? "";
}

function withExtension(typed: string, usual: string): string {
  return typed.includes(".") || typed.trim() === "" ? typed : typed.trim() + usual;
}

export function createFile(typed: string): void {
  const name = checked(withExtension(typed, ".asm"));
  edit({ project: { ...project.peek(), files: [...project.peek().files, { name, text: "" }] }, active: name });
}

export function renameFile(file: ProjectFile, typed: string): void {
  const [name, now] = [checked(withExtension(typed, extensionOf(file.name)), file), work.peek()];
  const renamed = (old: string): string => (old === file.name ? name : old);
  const files = now.project.files.map((other) => (other === file ? { ...file, name } : other));
  edit({
    project: { ...now.project, main: renamed(now.project.main), files },
    active: renamed(now.active),
    breakpoints: now.breakpoints.map((point) => ({ ...point, file: renamed(point.file) })),
  });
}

/** Takes files out and puts others in. What goes out joins the removed ones. */
function exchange(outgoing: ProjectFile[], incoming: ProjectFile[]): void {
  const now = work.peek();
  const files = [...now.project.files.filter((file) => !outgoing.includes(file)), ...incoming];
  const removed = [...outgoing, ...now.removed.filter((file) => !incoming.includes(file))];
  const stays = files.some((file) => file.name === now.active);
  edit({
    project: { ...now.project, files },
    removed: removed.slice(0, KEPT_REMOVED + outgoing.length),
    active: stays ? now.active : (files[0]?.name ?? ""),
  });
}

function offerUndo(text: string, lost: ProjectFile[]): void {
  const when = opening.peek();
  const run = (): void => {
    if (opening.peek() !== when) throw new Error("open that project, and restore the file from its list of files");
    exchange(
      lost.flatMap((file) => findFile(file.name) ?? []),
      lost,
    );
  };
  tell({ text, action: { label: "Undo", run } });
}

/** Refuses files of these sizes if they are more than a project holds. */
export async function ensureRoom(sizes: number[]): Promise<void> {
  const { files, bytes } = await errands.use((engine) => engine.projectLimits());
  if (sizes.length <= files && sizes.reduce((sum, size) => sum + size, 0) <= bytes) return;
  throw new Error(
    `a project holds at most ${files.toLocaleString("en")} files and ${bytes >> 20} MiB; bring only the program's own`,
  );
}

export async function addFiles(files: ProjectFile[]): Promise<void> {
  const namesakes = (): ProjectFile[] => files.flatMap((file) => findFile(file.name) ?? []);
  const [going, when] = [new Set(namesakes()), opening.peek()];
  const all = [...project.peek().files.filter((file) => !going.has(file)), ...files];
  await ensureRoom(all.map((file) => file.bytes?.length ?? new Blob([file.text ?? ""]).size));
  if (opening.peek() !== when) return;
  const replaced = namesakes();
  exchange(replaced, files);
  const names = (list: ProjectFile[]): string =>
    list.length > 3 ? `${list.length} files` : list.map((file) => file.name).join(", ");
  if (replaced.length > 0) offerUndo(`Replaced ${names(replaced)}.`, replaced);
  else tell({ text: `Added ${names(files)} to the project.` });
}

export function deleteFile(file: ProjectFile): void {
  exchange([file], []);
  offerUndo(`Deleted ${file.name}.`, [file]);
}

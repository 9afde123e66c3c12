// Uploading a meeting's files, chosen in the dialog or dropped on the page.

import { UNREACHABLE, onSubmit } from "./api.js";
import { element } from "./format.js";

const dialog = document.getElementById("upload");
const form = dialog.querySelector("form");
const picker = form.elements.files;
const job = form.querySelector(".job");
const [step, bar] = job.children;
let request;

/** Seats follow the order of the files, and browsers hand them over in any order. */
const chosen = () => [...picker.files].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));

function listFiles() {
  const items = chosen().map((file) => element("li", file.name));
  form.querySelector(".chosen").replaceChildren(...(items.length > 1 ? items : []));
}

function upload() {
  if (chosen().reduce((sum, file) => sum + file.size, 0) > picker.dataset.maxGb * 1e9) {
    throw new Error(`An upload may be at most ${picker.dataset.maxGb} GB.`);
  }
  const data = new FormData();
  data.set("title", form.elements.title.value);
  for (const file of chosen()) data.append("files", file);
  step.textContent = "Uploading";
  bar.value = 0;
  job.hidden = false;
  return new Promise((resolve, reject) => {
    request = new XMLHttpRequest();
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    request.upload.onload = () => (step.textContent = "Uploaded. The box is reading the files…");
    request.onload = () => {
      if (request.status === 201) location.assign(request.getResponseHeader("Location"));
      else reject(new Error(request.response?.error ?? request.statusText));
    };
    request.onerror = () => reject(new Error(`${UNREACHABLE} It may have refused the upload for lack of room.`));
    request.onabort = resolve;
    request.open("POST", "/api/meetings");
    request.responseType = "json";
    request.send(data);
  }).finally(() => (job.hidden = true));
}

picker.addEventListener("change", listFiles);
dialog.addEventListener("close", () => request?.abort());
onSubmit(form, upload);
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  picker.files = event.dataTransfer.files;
  listFiles();
  if (!dialog.open) dialog.showModal();
});

// Confirming the minutes, at the revision that the page shows.

import { call, onSubmit } from "./api.js";
import { refreshAll } from "./live.js";

const form = document.querySelector("#confirm form");

onSubmit(form, async () => {
  const revision = Number(document.getElementById("notes").dataset.revision);
  await call("POST", `${document.getElementById("browser").dataset.url}/confirm`, { revision });
  form.parentElement.close();
  await refreshAll();
});

import * as api from "./api.js";
import { dataSetsView } from "./data-sets.js";
import { fill, note } from "./dom.js";
import { jobView } from "./job.js";
import { jobsView } from "./jobs.js";
import { loginForm } from "./login.js";

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const trouble = document.getElementById("trouble");
const retryMS = 2000;

let role = null;
let leaving = new AbortController();

// A view is {title, section, element, path, show}. show is given what the server answers at
// path(), and returns the milliseconds until it wants to be shown again, if it does.
function viewOf(hash) {
  const job = hash.match(/^#\/jobs\/(\d+)$/);
  if (job) return jobView(job[1]);
  return hash === "#/data-sets" ? dataSetsView(role.databases, poll) : jobsView(poll);
}

function stopPolling() {
  leaving.abort();
  leaving = new AbortController();
}

async function poll(view) {
  stopPolling();
  const { signal } = leaving;
  const show = (answer) => {
    fill(trouble);
    return view.show(answer);
  };
  for (let wait = 0; wait !== undefined && !signal.aborted; await new Promise((go) => setTimeout(go, wait))) {
    if (document.hidden && wait > 0) continue;
    wait = await api.get(view.path(), signal).then(show, (error) => (signal.aborted ? undefined : fail(error)));
  }
}

// fail shows an error, and returns the wait before another try if one may help.
function fail(error) {
  if (error.status === 401) return askToLogIn();
  if (error.status === 404) return void fill(main, note(`Not found: ${error.message}.`));
  fill(trouble, error instanceof api.Refusal ? error.message : "The server does not answer.");
  return retryMS;
}

function askToLogIn() {
  stopPolling();
  role = null;
  nav.hidden = true;
  document.title = "Log in · Tutti";
  fill(main, loginForm(start)).querySelector("input").focus();
}

function route() {
  if (!role) return;
  const view = viewOf(location.hash);
  document.title = `${view.title} · Tutti`;
  for (const link of nav.querySelectorAll("a")) link.ariaCurrent = link.id === `to-${view.section}` ? "page" : null;
  fill(main, view.element).focus();
  poll(view);
}

async function start() {
  role = api.mayBeLoggedIn() && (await api.get("role").catch(() => null));
  if (!role) return askToLogIn();
  fill(document.getElementById("user"), role.user);
  nav.hidden = false;
  route();
}

document.getElementById("log-out").addEventListener("click", () => api.logOut().then(askToLogIn, askToLogIn));
addEventListener("hashchange", route);
start();

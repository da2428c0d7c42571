import { logIn } from "./api.js";
import { fill, html } from "./dom.js";

export function loginForm(loggedIn) {
  const user = html("input", { id: "login-user", autocomplete: "username", autocapitalize: "off", required: true });
  const password = html("input", { id: "login-password", type: "password", autocomplete: "current-password", required: true });
  const problem = html("p", { class: "problem", role: "alert" });
  function onsubmit(event) {
    event.preventDefault();
    logIn(user.value, password.value).then(loggedIn, (error) => {
      fill(problem, error.message);
      password.select();
    });
  }
  return html("form", { class: "login card", onsubmit },
    html("h1", {}, "Job monitor"),
    html("p", { class: "quiet" }, "Log in as you do to the database."),
    html("label", {}, "User", user),
    html("label", {}, "Password", password),
    problem,
    html("button", { class: "primary" }, "Log in"));
}

// The key is the half of a log-in that is not in the cookie. Only this origin can read it.
const keyName = "tutti-key";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function call(path, options) {
  const response = await fetch(`api/${path}`, { ...options, headers: { "Tutti-Key": localStorage.getItem(keyName) ?? "" } });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(response.status, body.error);
}

export const get = (path, signal) => call(path, { signal });

export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });

export const mayBeLoggedIn = () => localStorage.getItem(keyName) !== null;

export async function logIn(user, password) {
  localStorage.setItem(keyName, (await post("login", { user, password })).key);
}

export async function logOut() {
  await post("logout").finally(() => localStorage.removeItem(keyName));
}

// The live page around its viewer: the address, the theme and the table. See bnapp/export/page.py.

import { iconButton } from "../common/dom.js";
import { readAddress, writeAddress } from "./address.js";
import { describe } from "./findings.js";
import { mountViewer } from "./viewer.js";

const MOST_FAULTS = 4;
const LONG_TABLE = 500;
const TABLE_DELAY_MS = 50;
const THEMES = ["light", "dark"];

function fillTable(cells, { answer, findings, boxes, isChanged }) {
  const { beliefs, problem } = answer;
  const given = findings.map((finding) => describe(boxes.get(finding.node), finding)).join("; ");
  const changed = isChanged ? " Sliders have changed the model." : "";
  document.querySelector("caption").textContent = problem || `Findings: ${given || "none"}.${changed}`;
  const texts = problem ? [] : beliefs.flat().map((p) => `${(100 * p).toFixed(1)}%`);
  cells.forEach((cell, index) => {
    const text = texts[index] ?? "–";
    if (cell.data !== text) cell.data = text;
  });
}

function replaceAddress(hash) {
  if (hash === location.hash.slice(1)) return;
  try {
    history.replaceState(null, "", location.href.split("#")[0] + (hash && `#${hash}`));
  } catch {
    // A sandboxed frame may have no address of its own to change.
  }
}

export default function (model) {
  const { body, documentElement } = document;
  const isEmbedded = body.classList.contains("embedded");
  const cells = [...document.querySelectorAll("tbody td:last-child")].map((cell) => cell.firstChild);
  const place = document.querySelector("main");
  const still = [...place.children];
  let words = [];
  let isReading = true;
  const viewer = mountViewer(place, model, {
    embed: isEmbedded,
    onChange(changed) {
      // Laying out a long table would hold up the picture.
      if (cells.length < LONG_TABLE || isReading) fillTable(cells, changed);
      else requestAnimationFrame(() => setTimeout(() => fillTable(cells, changed), TABLE_DELAY_MS));
      if (!isReading) replaceAddress(writeAddress(changed, words));
    },
  });

  function applyWords() {
    const embed = isEmbedded || words.includes("embed");
    body.classList.toggle("embedded", embed);
    viewer.setEmbedded(embed);
    documentElement.style.colorScheme = words.findLast((word) => THEMES.includes(word)) ?? "";
    viewer.canvas.scene.followTheme();
  }

  function followAddress() {
    const address = readAddress(location.hash, viewer);
    words = address.words;
    applyWords();
    // The address stays as it was typed, so that a slip in it can be put right.
    isReading = true;
    viewer.setFindings(address.findings ?? model.findings);
    isReading = false;
    const faults = address.faults.slice(0, MOST_FAULTS).join(" ");
    if (faults) viewer.say(`Part of the address was left out. ${faults}`, "warning");
  }

  function switchTheme() {
    words = [...words.filter((word) => !THEMES.includes(word)), viewer.canvas.scene.theme.dark ? "light" : "dark"];
    applyWords();
    replaceAddress(writeAddress(viewer, words));
  }

  for (const each of still) each.remove();
  document.querySelector("header").append(iconButton("◐", "Light or dark", switchTheme));
  addEventListener("hashchange", followAddress);
  followAddress();
}

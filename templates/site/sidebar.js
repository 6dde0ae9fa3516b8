/* Scrolls the list of lessons to the current one. */
(() => {
  "use strict";

  const sidebar = document.querySelector(".sidebar");
  const current = sidebar?.querySelector("li:has(> [aria-current])");
  if (!sidebar || !(current instanceof HTMLElement)) return;
  const centre = () => sidebar.scrollTo(0, current.offsetTop - innerHeight / 2);
  sidebar.addEventListener("toggle", centre);
  centre();
})();

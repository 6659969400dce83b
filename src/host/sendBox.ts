/** Adds a line just above the message box. */
export function addAboveSendBox(element: HTMLElement): void {
  document.getElementById('send_form')?.before(element);
}

import { markup, printable, type Markup } from '#engine';
import { fullBarOf, type Block, type Report, type Section } from '../report';
import { chart } from './chart';

function blockOf(block: Block, largest: number, others: ReadonlySet<string>): Markup | undefined {
  if (block.kind === 'chart') return undefined;
  const text = printable(block.text);
  if (block.kind === 'warning') return markup`<p class="warn">! ${text}</p>`;
  if (block.kind === 'bar') {
    const width = Math.ceil((Math.abs(block.value) / largest) * 100);
    const bar = markup`<i class="${block.value < 0 ? 'lowers' : 'raises'}" style="width: ${width}%"></i>`;
    return markup`<p class="row"><strong>${block.label}</strong><span class="track">${bar}</span><span>${text}</span></p>`;
  }
  const { label, level = '', tone = '' } = block;
  if (block.deliberationId && others.has(block.deliberationId))
    return markup`<p class="${level} ${tone}"><a href="#${block.deliberationId}">${text}</a></p>`;
  if (label === undefined) return markup`<p class="${level} ${tone}">${text}</p>`;
  return markup`<p class="row ${level} ${tone}"><strong>${printable(label)}</strong><span>${text}</span></p>`;
}

function sectionOf({ heading, blocks }: Section, others: ReadonlySet<string>): Markup {
  const largest = fullBarOf(blocks);
  const charts = blocks.filter((block) => block.kind === 'chart');
  return markup`<section>
    ${heading !== undefined && markup`<h3>${printable(heading)}</h3>`}
    ${blocks.map((block) => blockOf(block, largest, others))}
    ${charts.length > 0 && markup`<div class="charts">${charts.map(chart)}</div>`}
  </section>`;
}

/** `others` are the deliberations on the same page, which can be linked to. */
export function reportMarkup({ title, sections, footnotes }: Report, others: ReadonlySet<string>): Markup {
  return markup`<h2>${printable(title)}</h2>
    ${sections.map((section) => sectionOf(section, others))}
    ${footnotes.map((note) => markup`<p><small>${printable(note)}</small></p>`)}`;
}

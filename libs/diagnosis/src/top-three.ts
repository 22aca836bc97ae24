import { z } from 'zod';
import type { Rejection } from '#engine';
import type { Prediction } from './events';
import { comparable, oneLine } from './wording';

const disease = z.string();
const reasoning = z.string();
const confidence = z.int().min(0).max(100);

/** Asks for exactly three, but reads any number: a short or long list is mended here, without another call. */
export function listOfThree<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item).min(1).meta({ minItems: 3, maxItems: 3 });
}

const verdictFirst = z.object({ predictions: listOfThree(z.object({ disease, confidence, reasoning })) });
const reasonsFirst = z.object({ predictions: listOfThree(z.object({ reasoning, disease, confidence })) });

export function topThreeSchema(reasoningFirst: boolean): typeof verdictFirst {
  return reasoningFirst ? reasonsFirst : verdictFirst;
}

const NOT_A_DISEASE = /^(?:|healthy|normal|none|unknown|n a|no (?:disease|diagnosis|illness))$/;

/** The first three entries that name distinct diseases. */
export function firstThreeDiseases<Entry extends { readonly disease: string }>(entries: readonly Entry[]): Entry[] {
  const names = entries.map((entry) => comparable(entry.disease));
  return entries
    .filter((_, index) => names.findIndex((name) => name === names[index] && !NOT_A_DISEASE.test(name)) === index)
    .slice(0, 3);
}

/** A model's list as it must be: distinct diseases, most confident first, ties in the model's order. */
export function rankPredictions(predictions: readonly Prediction[]): Prediction[] | Rejection {
  const tidy = predictions.map((each) => ({
    ...each,
    disease: oneLine(each.disease),
    reasoning: oneLine(each.reasoning),
  }));
  const ranked = firstThreeDiseases(tidy.sort((a, b) => b.confidence - a.confidence));
  return ranked.length > 0 ? ranked : { rejected: 'no prediction names a disease' };
}

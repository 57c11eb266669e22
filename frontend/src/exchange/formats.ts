export const LABEL_FORMATS = {
  csv: "labels.csv",
  geojson: "QuPath GeoJSON",
  coco: "COCO",
  voc: "Pascal VOC",
  yolo: "YOLO",
  cvat: "CVAT XML",
};

export type LabelFormat = keyof typeof LABEL_FORMATS;
